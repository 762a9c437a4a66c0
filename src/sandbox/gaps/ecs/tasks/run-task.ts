import { isDeepStrictEqual } from 'node:util';
import type { ContainerDefinition, RunTaskRequest, RunTaskResponse, Task } from '@aws-sdk/client-ecs';
import { pick } from '../../../../core/collections.ts';
import { type GapCall, type Host, ServiceError } from '../../gap.ts';
import { clusterArnOf } from '../clusters.ts';
import { checkRevision, invalid } from '../service-checks.ts';
import { LiveTask } from './live-task.ts';

const MOST_TASKS = 10;
const LONGEST_OVERRIDES = 8192;

function checkRequest({ count = 1, clientToken, startedBy = '', overrides = {} }: RunTaskRequest): void {
  if (count < 1 || count > MOST_TASKS) throw invalid(`count must be between 1 and ${MOST_TASKS}.`);
  if (clientToken !== undefined && !/^[!-~]{1,64}$/.test(clientToken)) {
    throw invalid('clientToken must be 1 to 64 ASCII characters in the range 33-126.');
  }
  if (!/^[\w/-]{0,128}$/.test(startedBy)) {
    throw invalid('startedBy can have up to 128 letters, numbers, hyphens, forward slashes and underscores.');
  }
  if (JSON.stringify(overrides).length > LONGEST_OVERRIDES) {
    throw invalid(`Container Overrides length must be at most ${LONGEST_OVERRIDES}`);
  }
}

function overridden(containers: ContainerDefinition[], { overrides }: RunTaskRequest): ContainerDefinition[] {
  const changes = overrides?.containerOverrides ?? [];
  const stray = changes.find(({ name }) => !containers.some((container) => container.name === name));
  if (stray) throw invalid(`Override for container named ${stray.name} is not a container in the TaskDefinition.`);
  return containers.map((container) => {
    const { command = container.command, environment = [] } = changes.find(({ name }) => name === container.name) ?? {};
    return { ...container, command, environment: [...(container.environment ?? []), ...environment] };
  });
}

function conflictWith(tasks: readonly LiveTask[]): ServiceError {
  const code = 'ConflictException';
  const message = 'The clientToken is already in use with another RunTask request.';
  const body = JSON.stringify({ __type: code, message, resourceIds: tasks.map(({ state }) => state.taskArn) });
  const headers = { 'content-type': 'application/x-amz-json-1.1', 'x-amzn-errortype': code };
  return new ServiceError({ code, message }, { status: 400, headers, body: Buffer.from(body) });
}

function attachmentsOf({ networkConfiguration }: RunTaskRequest): Task['attachments'] {
  const subnet = networkConfiguration?.awsvpcConfiguration?.subnets?.[0];
  return subnet ? [{ type: 'ElasticNetworkInterface', details: [{ name: 'subnetId', value: subnet }] }] : [];
}

export function runTask(host: Host, standalone: LiveTask[]) {
  const byToken = new Map<string, { request: RunTaskRequest; tasks: LiveTask[] }>();
  const answer = (tasks: LiveTask[]) => ({ tasks: tasks.map(({ state }) => structuredClone(state)), failures: [] });

  return async (call: GapCall<RunTaskRequest, RunTaskResponse>): Promise<RunTaskResponse> => {
    const { input } = call;
    checkRequest(input);
    const clusterArn = await clusterArnOf(call, input.cluster);
    const { taskDefinitionArn, family, containerDefinitions = [] } = await checkRevision(call, input);
    const request = { ...input, cluster: clusterArn };
    const token = `${clusterArn} ${input.clientToken}`;
    const earlier = byToken.get(token);
    if (earlier && !isDeepStrictEqual(earlier.request, request)) throw conflictWith(earlier.tasks);
    if (earlier) return answer(earlier.tasks);

    const containers = overridden(containerDefinitions, input);
    const facts = {
      group: `family:${family}`,
      ...pick(input, ['group', 'startedBy', 'launchType', 'platformVersion', 'overrides', 'tags']),
      attachments: attachmentsOf(input),
      clusterArn,
      taskDefinitionArn,
    };
    const launch = () => new LiveTask({ host, caller: call }, { facts, containers, ofService: false });
    const tasks = Array.from({ length: input.count ?? 1 }, launch);
    standalone.push(...tasks);
    if (input.clientToken) byToken.set(token, { request, tasks });
    return answer(tasks);
  };
}
