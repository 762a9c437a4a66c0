import { Duration, Stack, aws_iam as iam, type aws_ecs as ecs } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { HANDLERS, type MigrationHookSettings } from '../../rollouts/contract.ts';
import { clusterArnOf, describeTaskDefinitions, handlerFunction, inClusterOf, listTasks } from '../handler.ts';
import { addHook } from './strategy.ts';

interface HookProps {
  readonly service: ecs.BaseService;
  readonly resource: ecs.CfnService;
  readonly task: ecs.TaskDefinition;
  readonly stage: 'PRE_SCALE_UP' | 'POST_SCALE_UP';
  readonly timeout: Duration;
}

/** The function that ECS calls during a deployment, which runs the migration's task. */
export class MigrationHook extends Construct {
  constructor(scope: Construct, props: HookProps) {
    super(scope, 'Hook');
    const { service, resource, stage, timeout } = props;
    const handler = handlerFunction(
      this,
      HANDLERS.hook,
      'Runs a migration during an ECS deployment',
      Duration.minutes(2),
    );
    for (const statement of rightsToRun(props)) handler.addToRolePolicy(statement);
    const caller = new iam.Role(this, 'CallerRole', { assumedBy: new iam.ServicePrincipal('ecs.amazonaws.com') });
    caller.addToPolicy(
      new iam.PolicyStatement({ actions: ['lambda:InvokeFunction'], resources: [handler.functionArn] }),
    );
    const settings: MigrationHookSettings = { timeoutSeconds: timeout.toSeconds() };
    // With no timeout configuration, ECS rolls back a hook that never finishes.
    addHook(service, resource, {
      hookTargetArn: handler.functionArn,
      roleArn: caller.roleArn,
      lifecycleStages: [stage],
      // CloudFormation's reference asks for the object as a string.
      hookDetails: JSON.stringify(settings),
    });
    // The first deployment calls the hook as soon as the service is created.
    resource.node.addDependency(this);
  }
}

function rightsToRun({ service, resource, task }: HookProps): iam.PolicyStatement[] {
  // The policy precedes the service, so it cannot refer to a generated name.
  const name = resource.serviceName ?? '*';
  const family = Stack.of(task).formatArn({
    service: 'ecs',
    resource: 'task-definition',
    resourceName: `${task.family}:*`,
  });
  return [
    new iam.PolicyStatement({
      actions: ['ecs:DescribeServiceRevisions'],
      resources: [clusterArnOf(service, 'service', name), clusterArnOf(service, 'service-revision', `${name}/*`)],
    }),
    describeTaskDefinitions(),
    new iam.PolicyStatement({ actions: ['ecs:RunTask'], resources: [family], conditions: inClusterOf(service) }),
    new iam.PolicyStatement({
      actions: ['ecs:DescribeTasks', 'ecs:StopTask'],
      resources: [clusterArnOf(service, 'task', '*')],
    }),
    listTasks(service),
    new iam.PolicyStatement({
      actions: ['iam:PassRole'],
      resources: [task.taskRole.roleArn, task.obtainExecutionRole().roleArn],
      conditions: { StringEquals: { 'iam:PassedToService': 'ecs-tasks.amazonaws.com' } },
    }),
  ];
}
