// A hook migration's own task definition.
import { Tokenization, aws_ecs as ecs } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { MIGRATION_POINTER } from '../../rollouts/contract.ts';
import type { MigrationProps } from './props.ts';
import { separateRole } from './roles.ts';

export const resourceOf = (task: ecs.TaskDefinition) => task.node.defaultChild as ecs.CfnTaskDefinition;

export function migrationTask(main: ecs.ContainerDefinition, props: MigrationProps): ecs.TaskDefinition {
  const app = main.taskDefinition;
  const source = resourceOf(app);
  // Under the service it would inherit the service's dependencies, which may refer to the task that points here.
  const scope = new Construct(app, 'MigrationTask');
  const roles = { taskRole: app.taskRole, executionRole: app.obtainExecutionRole() };
  const size = (own: number | undefined) => (own === undefined ? undefined : Tokenization.stringifyNumber(own));
  const task = new ecs.TaskDefinition(scope, 'Definition', {
    compatibility: app.compatibility,
    networkMode: app.networkMode,
    cpu: size(props.cpu) ?? source.cpu,
    memoryMiB: size(props.memoryLimitMiB) ?? source.memory,
    ephemeralStorageGiB: app.ephemeralStorageGiB,
    taskRole: props.separateRoles ? separateRole(scope, 'TaskRole', roles.taskRole) : roles.taskRole,
    executionRole: props.separateRoles
      ? separateRole(scope, 'ExecutionRole', roles.executionRole)
      : roles.executionRole,
  });
  resourceOf(task).runtimePlatform = source.runtimePlatform;
  resourceOf(task).placementConstraints = source.placementConstraints;
  source.tags.setTag(MIGRATION_POINTER, task.taskDefinitionArn);
  main.addDockerLabel(MIGRATION_POINTER, task.taskDefinitionArn);
  return task;
}
