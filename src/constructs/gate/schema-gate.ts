import { Annotations, aws_ecs as ecs, Duration } from 'aws-cdk-lib';
import type { aws_ec2 as ec2 } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import type { IConstruct } from 'constructs';
import { PURPOSE_LABEL } from '../../rollouts/contract.ts';
import type { Purpose } from '../../rollouts/contract.ts';
import { mistake, serviceResource, whenComplete } from '../checks.ts';
import { awaitedBy, holdAppUntil, MIGRATION_MARK, MigrationMode, migrationOf } from '../ecs-service.ts';
import { InheritingContainer } from '../inheriting-container.ts';
import { databasePath } from '../migration/database-path.ts';
import type { BoundCheck, CheckContainer, SchemaCheck } from './check.ts';
import { addressOf, isLetInto, migrationMentions } from './database.ts';
import type { GatedDatabase } from './database.ts';

const GATE_MARK = Symbol.for('crowfly.constructs.SchemaGate');
// The most that Fargate allows.
const START_TIMEOUT = Duration.seconds(120);
const RESERVED_MIB = 32;

export interface SchemaGateProps {
  readonly check: SchemaCheck;
  /** The service is let in to it. Omit it for a database that no security group guards. */
  readonly database?: GatedDatabase;
  /** @default the database's default port */
  readonly port?: ec2.Port;
  /** @default the main container's, or else a new log group */
  readonly logging?: ecs.LogDriver;
  /** Containers that the check needs, such as a proxy. They do not wait for the gate. */
  readonly containerDependencies?: readonly ecs.ContainerDependency[];
}

/** A container that holds the service's app back, in every task, until the database has the schema that it expects. */
export class SchemaGate extends Construct {
  readonly database: GatedDatabase | undefined;
  private readonly service: ecs.BaseService;

  constructor(service: ecs.BaseService, id: string, props: SchemaGateProps) {
    serviceResource(service, 'have a schema gate');
    super(service, id);
    Object.defineProperty(this, GATE_MARK, { value: true });
    this.service = service;
    this.database = props.database;
    const check = props.check.bind(this.node.path, props.database);
    // The migration, the waits and the app's containers may all be declared after the gate.
    // On the service, this runs ahead of the migration's own last step, whichever was declared first.
    whenComplete(service, () => this.install(check, props));
  }

  private install(check: BoundCheck, props: SchemaGateProps): void {
    if (migrationOf(this.service)?.mode === MigrationMode.AFTER_SCALE_UP) {
      this.warn(
        'gateAfterScaleUp',
        'The schema gate is left out: the service migrates after scale-up, so the gate would refuse every new task. Migrate before scale-up, or remove the gate.',
      );
    } else if ('cannotCheck' in check) {
      this.warn('gateCannotCheck', `The schema gate is left out: ${check.cannotCheck}. Use commandCheck instead.`);
    } else {
      const app = this.service.taskDefinition.defaultContainer;
      if (!app) throw mistake(this, `the service has no essential container to hold back. Add one.`);
      this.addContainer(app, check.container, props);
      this.openPath(props.port);
      // A first task that starts before its way to the database would be refused.
      const resource = this.service.node.defaultChild as ecs.CfnService;
      resource.node.addDependency(...databasePath(this.service, resource));
      for (const owner of this.ownersNotAwaited(check.secretArns)) this.warnOfRace(owner);
    }
  }

  private addContainer(app: ecs.ContainerDefinition, options: CheckContainer, props: SchemaGateProps): void {
    const task = this.service.taskDefinition;
    const name = this.node.id.replaceAll(/[^\w-]/g, '-');
    if (task.findContainer(name)) {
      throw mistake(this, `${task.node.path} already has a container "${name}". Give the gate another id.`);
    }
    const appLogs = app.logDriverConfig;
    const settings = {
      ...options,
      taskDefinition: task,
      essential: false,
      startTimeout: START_TIMEOUT,
      dockerLabels: { [PURPOSE_LABEL]: 'schema-gate' satisfies Purpose },
      logging: props.logging ?? (appLogs ? { bind: () => appLogs } : ecs.LogDrivers.awsLogs({ streamPrefix: name })),
      // A task without a size of its own needs one for each container.
      memoryReservationMiB: (task.node.defaultChild as ecs.CfnTaskDefinition).memory ? undefined : RESERVED_MIB,
    };
    const container = options.image
      ? task.addContainer(name, { ...settings, image: options.image })
      : new InheritingContainer(task, name, app, settings);
    container.addContainerDependencies(...(props.containerDependencies ?? []));
    const migration = migrationOf(this.service);
    if (migration?.mode === MigrationMode.INIT_CONTAINER) {
      const condition = ecs.ContainerDependencyCondition.SUCCESS;
      container.addContainerDependencies({ container: migration.container, condition });
    }
    holdAppUntil(container);
  }

  private openPath(given: ec2.Port | undefined): void {
    if (!this.database) return;
    const port = given ?? this.database.connections.defaultPort;
    if (!port) throw mistake(this, `the database has no default port. Set the gate's port.`);
    this.service.connections.allowTo(this.database, port);
  }

  /** A service that migrates for itself waits for nobody. */
  private ownersNotAwaited(secretArns: readonly string[]): ecs.BaseService[] {
    if (migrationOf(this.service)) return [];
    const awaited = new Set([this.service]);
    for (const service of awaited) for (const next of awaitedBy(service)) awaited.add(next);
    const { database } = this;
    const names = [...secretArns, database?.secret?.secretArn, addressOf(database).hostname];
    const gatesIt = (node: IConstruct) => GATE_MARK in node && (node as IConstruct as SchemaGate).database === database;
    return this.node.root.node
      .findAll()
      .filter((node) => MIGRATION_MARK in node)
      .map((migration) => migration.node.scope as ecs.BaseService)
      .filter((owner) => !awaited.has(owner))
      .filter(
        (owner) =>
          migrationMentions(owner, names) ||
          (database !== undefined && (owner.node.children.some(gatesIt) || isLetInto(database, owner))),
      );
  }

  private warnOfRace(owner: ecs.BaseService): void {
    const remedy =
      migrationOf(owner)?.mode === MigrationMode.INIT_CONTAINER
        ? 'service.node.addDependency(RolloutBarrier.of(owner))'
        : 'awaitMigrations(service, owner)';
    this.warn(
      'gateDoesNotWait',
      `${this.service.node.path} shares its database with ${owner.node.path}, which migrates it, but does not wait for that rollout. The gate stays, and the tasks that it refuses can trip the circuit breaker before the migration ends. Call ${remedy}.`,
    );
  }

  private warn(id: string, message: string): void {
    Annotations.of(this).addWarningV2(`crowfly:${id}`, message);
  }
}
