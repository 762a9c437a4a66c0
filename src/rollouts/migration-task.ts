// Finds a revision's migration and the task that ran it, and says how that went.
import { createHash } from 'node:crypto';
import {
  DescribeServiceRevisionsCommand,
  DescribeTaskDefinitionCommand,
  DescribeTasksCommand,
  ListTasksCommand,
  type Task,
} from '@aws-sdk/client-ecs';
import { MIGRATION_POINTER, type Purpose, PURPOSE_LABEL } from './contract.ts';
import type { EcsPort } from './ecs-port.ts';

export interface Migration {
  readonly taskDefinition: string;
  readonly family?: string;
  /** The one whose exit code counts. */
  readonly container?: string;
}

export interface MigrationOutcome {
  readonly state: 'running' | 'succeeded' | 'failed';
  readonly text: string;
}

/** 64 characters, which is as many as a client token may have. */
export const digest = (text: string) => createHash('sha256').update(text).digest('hex');

/** The `startedBy` of a deployment's migration task. */
export const starterOf = (deployment: string) => `crowfly-${digest(deployment).slice(0, 28)}`;

export async function describeRevision(ecs: EcsPort, arn: string | undefined) {
  if (arn === undefined) return undefined;
  return (await ecs.send(new DescribeServiceRevisionsCommand({ serviceRevisionArns: [arn] }))).serviceRevisions?.[0];
}

/** Tools that copy a task definition often leave its tags behind, so the label stands in for the tag. */
export async function migrationOf(ecs: EcsPort, taskDefinition: string): Promise<Migration | undefined> {
  const owner = await ecs.send(new DescribeTaskDefinitionCommand({ taskDefinition, include: ['TAGS'] }));
  const pointer =
    owner.tags?.find(({ key }) => key === MIGRATION_POINTER)?.value ??
    owner.taskDefinition?.containerDefinitions?.map((each) => each.dockerLabels?.[MIGRATION_POINTER]).find(Boolean);
  if (!pointer) return undefined;
  const described = await ecs.send(new DescribeTaskDefinitionCommand({ taskDefinition: pointer }));
  const { taskDefinitionArn = pointer, family, containerDefinitions: containers = [] } = described.taskDefinition ?? {};
  const container =
    containers.find(({ dockerLabels }) => dockerLabels?.[PURPOSE_LABEL] === ('migration' satisfies Purpose)) ??
    containers.find(({ essential }) => essential !== false);
  return { taskDefinition: taskDefinitionArn, family, container: container?.name };
}

export async function describeTasks(ecs: EcsPort, cluster: string | undefined, tasks: string[] = []): Promise<Task[]> {
  return tasks.length === 0 ? [] : ((await ecs.send(new DescribeTasksCommand({ cluster, tasks }))).tasks ?? []);
}

/** Lists by family, since `startedBy` may not be combined with the filter that shows stopped tasks. */
export async function findMigrationTask(ecs: EcsPort, cluster: string, { family }: Migration, deployment: string) {
  for (const desiredStatus of ['RUNNING', 'STOPPED'] as const) {
    let nextToken: string | undefined;
    do {
      const page = await ecs.send(new ListTasksCommand({ cluster, family, desiredStatus, nextToken }));
      const tasks = await describeTasks(ecs, cluster, page.taskArns);
      const found = tasks.find(({ startedBy }) => startedBy === starterOf(deployment));
      if (found) return found;
      nextToken = page.nextToken;
    } while (nextToken);
  }
  return undefined;
}

export function outcomeOf(task: Task, container: string | undefined): MigrationOutcome {
  // A task that was told to stop has its reason before it has stopped.
  if (task.lastStatus !== 'STOPPED' && task.stopCode !== 'UserInitiated') {
    return { state: 'running', text: 'the migration is running' };
  }
  const { exitCode, reason } = task.containers?.find(({ name }) => name === container) ?? {};
  // A command may exit with 0 on being told to stop, with its work half done.
  const cutShort = task.stopCode !== undefined && task.stopCode !== 'EssentialContainerExited';
  if (exitCode === 0 && !cutShort) return { state: 'succeeded', text: 'the migration succeeded' };
  const how = exitCode === undefined ? 'without an exit code' : `with exit code ${exitCode}`;
  const why = [...new Set([task.stoppedReason ?? task.stopCode, reason])].filter(Boolean).join('; ');
  return { state: 'failed', text: `the migration ${cutShort ? 'was stopped' : 'failed'} ${how}${why && `: ${why}`}` };
}
