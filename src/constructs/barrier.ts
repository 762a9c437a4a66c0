import { Annotations, CfnResource, Duration, Lazy, Stack, aws_iam as iam } from 'aws-cdk-lib';
import type { aws_ecs as ecs, aws_lambda as lambda } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { BARRIER_TYPE, type BarrierProperties, HANDLERS } from '../rollouts/contract.ts';
import { mistake, rolledOutResource, serviceResource, whenComplete } from './checks.ts';
import { BARRIER_MARK, MigrationMode, awaitedBy, migrationOf } from './ecs-service.ts';
import { clusterArnOf, describeTaskDefinitions, handlerFunction, listTasks } from './handler.ts';

const BARRIER_ID = 'RolloutBarrier';
const HANDLER_ID = 'CrowflyRolloutBarriers';
/** CloudFormation waits an hour at most, and must still be listening when the handler gives up. */
const ANSWER_SECONDS = 300;
const LONGEST_SECONDS = 3600 - ANSWER_SECONDS;

export interface RolloutBarrierOptions {
  /** The rollout is stopped, and the deploy fails, after this long. The default and the limit is 55 minutes. */
  readonly timeout?: Duration;
}

/** Done when ECS has finished rolling out a service. Make anything wait with `node.addDependency(barrier)`. */
export class RolloutBarrier extends Construct {
  /** The service's one barrier, made on first use. */
  static of(service: ecs.IService, { timeout }: RolloutBarrierOptions = {}): RolloutBarrier {
    rolledOutResource(service, 'have a rollout barrier');
    const existing = service.node.children.find((child): child is RolloutBarrier => BARRIER_MARK in child);
    const barrier = existing ?? new RolloutBarrier(service as ecs.BaseService);
    if (timeout) barrier.limitTo(timeout.toSeconds());
    return barrier;
  }

  private chosenSeconds: number | undefined;

  private constructor(service: ecs.BaseService) {
    super(service, BARRIER_ID);
    Object.defineProperty(this, BARRIER_MARK, { value: true });
    const { handlers, handler } = handlerOf(Stack.of(service));
    const seconds = () => this.chosenSeconds ?? LONGEST_SECONDS;
    const properties: BarrierProperties = {
      Cluster: service.cluster.clusterName,
      Service: service.serviceArn,
      TaskDefinition: service.taskDefinition.taskDefinitionArn,
      TimeoutSeconds: Lazy.number({ produce: seconds }),
    };
    const resource = new CfnResource(this, 'Resource', {
      type: BARRIER_TYPE,
      properties: {
        ServiceToken: handler.functionArn,
        ServiceTimeout: Lazy.number({ produce: () => seconds() + ANSWER_SECONDS }),
        ...properties,
      },
    });
    // In the function's own policy, these would make every barrier wait for every service that has one.
    const policy = new iam.Policy(this, 'Policy', { statements: rightsToWatch(service) });
    handler.role?.attachInlinePolicy(policy);
    resource.node.addDependency(policy, handlers);

    whenComplete(this, () => {
      refuseCycle([service]);
      const migration = migrationOf(service);
      if ((migration?.timeout?.toSeconds() ?? 0) > seconds()) {
        Annotations.of(this).addWarningV2(
          'crowfly:barrierShorterThanMigration',
          `The barrier stops the rollout after ${seconds()} seconds, before the timeout of ${migration?.node.path}. Make the migration's timeout the shorter one.`,
        );
      }
    });
  }

  protected limitTo(seconds: number): void {
    if (!(seconds >= 1 && seconds <= LONGEST_SECONDS)) {
      throw mistake(
        this,
        'the timeout must be between 1 second and 55 minutes: a custom resource has an hour to answer.',
      );
    }
    if (this.chosenSeconds !== undefined && this.chosenSeconds !== seconds) {
      throw mistake(this, `it was given two timeouts, ${this.chosenSeconds} and ${seconds} seconds. Keep one.`);
    }
    this.chosenSeconds = seconds;
  }
}

/** Creates or updates `worker` only once `owner` has migrated and rolled out. */
export function awaitMigrations(worker: ecs.IService, owner: ecs.IService): void {
  const resource = serviceResource(worker, 'await migrations');
  rolledOutResource(owner, `have its migrations awaited by ${worker.node.path}`);
  if (worker === owner) throw mistake(worker, 'a service cannot await its own migrations. Remove the call.');
  // The service alone waits, so that its security group and rules are ready when its turn comes.
  resource.node.addDependency(RolloutBarrier.of(owner));
  worker.node.addValidation({
    validate() {
      const mode = migrationOf(owner)?.mode;
      if (mode !== undefined && mode !== MigrationMode.INIT_CONTAINER) return [];
      const has = mode ? 'migrates in an init container' : 'has no Migration';
      return [
        `It awaits the migrations of ${owner.node.path}, which ${has}. Give that service a BEFORE_SCALE_UP or AFTER_SCALE_UP migration, or depend on RolloutBarrier.of(service) to wait for its rollout.`,
      ];
    },
  });
}

function refuseCycle(chain: [ecs.BaseService, ...ecs.BaseService[]]): void {
  const [start] = chain;
  for (const owner of awaitedBy(chain.at(-1) ?? start)) {
    if (owner === start) {
      const circle = [...chain, start].map((service) => service.node.path).join(' -> ');
      throw mistake(start, `rollouts wait for each other in a cycle: ${circle}. Remove one of the waits.`);
    }
    if (!chain.includes(owner)) refuseCycle([...chain, owner]);
  }
}

function handlerOf(stack: Stack): { handlers: Construct; handler: lambda.Function } {
  const existing = stack.node.tryFindChild(HANDLER_ID);
  if (existing) return { handlers: existing, handler: existing.node.findChild('Function') as lambda.Function };
  const handlers = new Construct(stack, HANDLER_ID);
  const handler = handlerFunction(handlers, HANDLERS.barrier, 'Waits for ECS rollouts', Duration.minutes(15));
  handler.addToRolePolicy(describeTaskDefinitions());
  // It outlasts its own timeout by calling itself. The function depends on its default policy, so this is another.
  const callItself = new iam.PolicyStatement({ actions: ['lambda:InvokeFunction'], resources: [handler.functionArn] });
  handler.role?.attachInlinePolicy(new iam.Policy(handlers, 'Continue', { statements: [callItself] }));
  return { handlers, handler };
}

function rightsToWatch(service: ecs.BaseService): iam.PolicyStatement[] {
  return [
    new iam.PolicyStatement({
      actions: [
        'ecs:DescribeServices',
        'ecs:ListServiceDeployments',
        'ecs:DescribeServiceDeployments',
        'ecs:DescribeServiceRevisions',
        'ecs:StopServiceDeployment',
      ],
      resources: [
        service.serviceArn,
        clusterArnOf(service, 'service-deployment', `${service.serviceName}/*`),
        clusterArnOf(service, 'service-revision', `${service.serviceName}/*`),
      ],
    }),
    new iam.PolicyStatement({ actions: ['ecs:DescribeTasks'], resources: [clusterArnOf(service, 'task', '*')] }),
    listTasks(service),
  ];
}
