import { Duration, type aws_ecs as ecs, type aws_iam as iam } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { PURPOSE_LABEL, type Purpose } from '../../rollouts/contract.ts';
import { mistake, rolledOutResource, serviceResource, whenComplete } from '../checks.ts';
import { MIGRATION_MARK, MigrationMode, containersOf, holdAppUntil, migrationOf } from '../ecs-service.ts';
import { InheritingContainer, secretsOf } from '../inheriting-container.ts';
import { databasePath } from './database-path.ts';
import { MigrationHook } from './hook.ts';
import { type MigrationProps, problemWith } from './props.ts';
import { refuseRolling } from './strategy.ts';
import { migrationTask, resourceOf } from './task.ts';

const PURPOSE: Purpose = 'migration';
const NEEDS_SEPARATE_ROLES = 'Set separateRoles: true, with the mode BEFORE_SCALE_UP or AFTER_SCALE_UP.';

/** A command that migrates a database as part of a service's deployments. */
export class Migration extends Construct implements iam.IGrantable {
  readonly mode: MigrationMode;
  /** In the service's own task for an init container, otherwise in the migration's. */
  readonly container: ecs.ContainerDefinition;
  readonly timeout: Duration | undefined;
  private readonly separateRoles: boolean;

  constructor(service: ecs.BaseService, id: string, props: MigrationProps) {
    const mode = props.mode ?? MigrationMode.INIT_CONTAINER;
    const inTask = mode === MigrationMode.INIT_CONTAINER;
    const resource = inTask
      ? serviceResource(service, 'have a migration')
      : rolledOutResource(service, 'have a hook migration');
    super(service, id);
    const app = service.taskDefinition;
    const problem = problemWith(props, app);
    if (problem) throw mistake(this, problem);
    const main = this.mainContainerOf(service, props);
    if (!inTask) refuseRolling(service, resource);
    if (!inTask && !props.logging && main.logDriverConfig?.logDriver === 'awsfirelens') {
      throw mistake(this, "the service logs through a FireLens router, which the migration's task lacks. Set logging.");
    }

    Object.defineProperty(this, MIGRATION_MARK, { value: true });
    this.mode = mode;
    this.separateRoles = props.separateRoles ?? false;
    const hookTimeout = props.timeout ?? Duration.minutes(30);
    this.timeout = inTask ? props.timeout : hookTimeout;
    const task = inTask ? app : migrationTask(main, props);
    // Without a size for the task, as on EC2, each container must have one.
    const sized =
      resourceOf(task).memory === undefined && !props.memoryLimitMiB ? main.renderContainerDefinition() : undefined;
    const container = new InheritingContainer(task, 'Migration', main, {
      taskDefinition: task,
      containerName: PURPOSE,
      essential: !inTask,
      dockerLabels: { [PURPOSE_LABEL]: PURPOSE },
      command: props.command,
      image: props.image,
      entryPoint: props.entryPoint,
      environment: props.environment,
      secrets: props.secrets,
      logging: props.logging,
      memoryLimitMiB: sized?.memory,
      memoryReservationMiB: sized?.memoryReservation,
      ...(inTask && {
        cpu: props.cpu,
        memoryLimitMiB: props.memoryLimitMiB ?? sized?.memory,
        startTimeout: props.timeout,
      }),
    });
    this.container = container;
    if (!inTask) {
      const stage = mode === MigrationMode.BEFORE_SCALE_UP ? 'PRE_SCALE_UP' : 'POST_SCALE_UP';
      new MigrationHook(this, { service, resource, task, stage, timeout: hookTimeout });
    }

    whenComplete(this, () => {
      if (!this.separateRoles) this.refuseNewSecrets(container, app);
      if (inTask) holdAppUntil(container);
      const roles = [task.taskRole, task.executionRole, app.executionRole].filter((role) => role !== undefined);
      resource.node.addDependency(...roles, ...this.node.dependencies, ...databasePath(service, resource));
    });
  }

  /** Lets `bucket.grantRead(migration)` and the like reach the migration's own task role. */
  get grantPrincipal(): iam.IPrincipal {
    if (!this.separateRoles) throw mistake(this, `a grant would widen the service's own role. ${NEEDS_SEPARATE_ROLES}`);
    return this.container.taskDefinition.taskRole;
  }

  private mainContainerOf(service: ecs.BaseService, props: MigrationProps): ecs.ContainerDefinition {
    const app = service.taskDefinition;
    const other = migrationOf(service);
    if (other) throw mistake(this, `the service already has ${other.node.path}. Run both steps from one command.`);
    const sharer = service.node.root.node
      .findAll()
      .find(
        (peer) =>
          peer !== service &&
          'serviceArn' in peer &&
          'taskDefinition' in peer &&
          peer.taskDefinition === app &&
          migrationOf(peer),
      );
    if (sharer) {
      throw mistake(
        this,
        `${sharer.node.path} has a migration on the same task definition. Give each service its own.`,
      );
    }
    const main = props.mainContainer ?? app.defaultContainer;
    if (main?.taskDefinition !== app) {
      throw mistake(
        this,
        `there is no main container in ${app.node.path} to inherit from. Add it before the migration.`,
      );
    }
    return main;
  }

  private refuseNewSecrets(container: InheritingContainer, app: ecs.TaskDefinition): void {
    const readable = containersOf(app)
      .filter((other) => other !== container)
      .flatMap((other) => secretsOf(other.renderContainerDefinition()))
      .map(({ valueFrom }) => wholeSecret(valueFrom));
    const extra = container.ownSecrets.filter(({ valueFrom }) => !readable.includes(wholeSecret(valueFrom)));
    if (extra.length === 0) return;
    const names = extra.map(({ name }) => name).join(', ');
    throw mistake(
      this,
      `the service does not read the secret in ${names}, and its role would gain that right. ${NEEDS_SEPARATE_ROLES}`,
    );
  }
}

/** Drops the field and version, which follow an ARN's seven parts or the token that stands for them. */
function wholeSecret(valueFrom: string): string {
  return valueFrom.split(':', valueFrom.startsWith('arn:') ? 7 : 1).join(':');
}
