// Says why a deployment's tasks do not run.
import { DescribeTasksCommand, ListTasksCommand, type Service, type Task } from '@aws-sdk/client-ecs';
import { AwsError } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { ecs } from '../../aws/services/ecs.ts';
import { unique } from '../../core/collections.ts';

const MOST_LINES = 5;

function whyStopped({ stoppedReason, stopCode, containers = [] }: Task): string {
  const faults = containers.flatMap(({ name, exitCode, reason }) => {
    const parts = [exitCode ? `exit code ${exitCode}` : '', reason && !stoppedReason?.includes(reason) ? reason : ''];
    return parts.some(Boolean) ? `container ${name}: ${parts.filter(Boolean).join(', ')}` : [];
  });
  return `A task stopped: ${[stoppedReason ?? stopCode, ...faults].join('; ')}`;
}

async function stoppedTasks(aws: Aws, { clusterArn: cluster, serviceName }: Service): Promise<Task[]> {
  try {
    const listing = new ListTasksCommand({ cluster, serviceName, desiredStatus: 'STOPPED' });
    const { taskArns: tasks = [] } = await aws.send(ecs, listing);
    return tasks.length === 0 ? [] : ((await aws.send(ecs, new DescribeTasksCommand({ cluster, tasks }))).tasks ?? []);
  } catch (error) {
    // Being denied the tasks must not hide the failure that they would explain.
    if (error instanceof AwsError) return [];
    throw error;
  }
}

/** ECS forgets a stopped task after about an hour, and one that it could not place never existed: events remain. */
export async function reasonsFor(aws: Aws, live: Service, deployment: string | null | undefined, since: number) {
  const tasks = (await stoppedTasks(aws, live)).filter(({ startedBy }) => startedBy === deployment);
  const events = (live.events ?? []).filter(({ createdAt }) => Number(createdAt) >= since);
  const lines = tasks.length > 0 ? tasks.map(whyStopped) : events.flatMap(({ message }) => message ?? []);
  return unique(lines).slice(0, MOST_LINES);
}
