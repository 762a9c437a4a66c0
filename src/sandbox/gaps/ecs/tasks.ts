// The tasks of services, beside those that moto has from RunTask.
import type {
  DescribeTasksRequest,
  DescribeTasksResponse,
  ListTasksRequest,
  ListTasksResponse,
  Task,
} from '@aws-sdk/client-ecs';
import type { GapCall } from '../gap.ts';
import { findCluster } from './clusters.ts';
import { type LiveServices, servicesIn } from './live-service.ts';

function isListed(task: Task, filter: ListTasksRequest): boolean {
  const { desiredStatus = 'RUNNING', serviceName, startedBy, family, containerInstance } = filter;
  return (
    task.desiredStatus === desiredStatus &&
    !containerInstance &&
    (!serviceName || task.group === `service:${serviceName.split('/').at(-1)}`) &&
    (!startedBy || task.startedBy === startedBy) &&
    (!family || task.taskDefinitionArn?.includes(`/${family}:`) === true)
  );
}

export function taskGaps(services: LiveServices) {
  async function tasksIn(call: Pick<GapCall, 'moto'>, cluster: string | undefined): Promise<Task[]> {
    const own = servicesIn(services, (await findCluster(call, cluster))?.clusterArn);
    return own.flatMap(({ deployments }) => deployments.tasks);
  }
  return {
    async ListTasks(call: GapCall<ListTasksRequest, ListTasksResponse>) {
      const { cluster, serviceName, maxResults = 100, nextToken } = call.input;
      const { taskArns: standalone = [] } = await call.forward();
      const scheduled = (await tasksIn(call, cluster)).filter((task) => isListed(task, call.input));
      const all = [...(serviceName ? [] : standalone), ...scheduled.map(({ taskArn }) => taskArn)];
      const from = Number(nextToken ?? 0);
      const to = from + maxResults;
      return { taskArns: all.slice(from, to), nextToken: to < all.length ? String(to) : undefined };
    },

    async DescribeTasks(call: GapCall<DescribeTasksRequest, DescribeTasksResponse>) {
      const { cluster, tasks: asked = [] } = call.input;
      const output = await call.forward();
      const isAsked = ({ taskArn }: Task) => asked.some((name) => taskArn === name || taskArn?.endsWith(`/${name}`));
      return { ...output, tasks: [...(output.tasks ?? []), ...(await tasksIn(call, cluster)).filter(isAsked)] };
    },
  };
}
