// What the sandbox knows of a service. moto keeps only its identity, tags and task sets.
import { isDeepStrictEqual } from 'node:util';
import type {
  ContainerDefinition,
  CreateServiceRequest,
  Deployment as ShownDeployment,
  Service,
  UpdateServiceRequest,
} from '@aws-sdk/client-ecs';
import { pick } from '../../../core/collections.ts';
import type { Timing } from '../../realism/timing.ts';
import { type Deployment, Deployments, REVISED, type Revision } from './deployments.ts';

const SETTINGS = [
  'availabilityZoneRebalancing',
  'capacityProviderStrategy',
  'deploymentConfiguration',
  'deploymentController',
  'desiredCount',
  'enableECSManagedTags',
  'enableExecuteCommand',
  'healthCheckGracePeriodSeconds',
  'launchType',
  'placementConstraints',
  'placementStrategy',
  'propagateTags',
] as const;

type Settings = Pick<CreateServiceRequest, (typeof SETTINGS)[number]>;

const DEFAULTS: Settings = {
  availabilityZoneRebalancing: 'ENABLED',
  deploymentConfiguration: { maximumPercent: 200, minimumHealthyPercent: 100 },
  deploymentController: { type: 'ECS' },
  desiredCount: 0,
  enableECSManagedTags: false,
  enableExecuteCommand: false,
  placementConstraints: [],
  placementStrategy: [],
  propagateTags: 'NONE',
};

export class LiveService {
  status: 'ACTIVE' | 'DRAINING' | 'INACTIVE' = 'ACTIVE';
  readonly deployments: Deployments;
  readonly #createdAt = new Date();
  #settings = DEFAULTS;

  constructor(
    readonly name: string,
    readonly clusterArn: string,
    readonly creation: CreateServiceRequest,
    containers: readonly ContainerDefinition[],
    timing: Timing,
  ) {
    this.#merge(creation);
    const scheduled = {
      name,
      clusterArn,
      desiredCount: () => (this.controller === 'EXTERNAL' ? 0 : (this.#settings.desiredCount ?? 0)),
      breaker: () => this.#settings.deploymentConfiguration?.deploymentCircuitBreaker,
    };
    this.deployments = new Deployments(scheduled, timing);
    this.deployments.start({ loadBalancers: [], serviceRegistries: [], ...pick(creation, REVISED) }, containers);
  }

  get controller() {
    return this.#settings.deploymentController?.type;
  }

  get revision(): Revision {
    return this.deployments.all[0]?.revision ?? {};
  }

  update(input: UpdateServiceRequest, containers: readonly ContainerDefinition[]): void {
    this.#merge(input);
    const revision = { ...this.revision, ...pick(input, REVISED) };
    if (input.forceNewDeployment || !isDeepStrictEqual(revision, this.revision)) {
      this.deployments.start(revision, containers);
    } else if (input.desiredCount !== undefined) {
      this.deployments.rescale();
    }
  }

  delete(): void {
    this.#merge({ desiredCount: 0 });
    this.status = 'DRAINING';
    this.deployments.drain(() => (this.status = 'INACTIVE'));
  }

  /** `kept` is moto's account of it. */
  show(kept: Service | undefined): Service {
    const { all, events } = this.deployments;
    return {
      ...kept,
      ...this.#settings,
      launchType: this.#settings.launchType ?? (this.#settings.capacityProviderStrategy?.length ? undefined : 'EC2'),
      ...pick(this.revision, [
        'taskDefinition',
        'networkConfiguration',
        'platformVersion',
        'loadBalancers',
        'serviceRegistries',
      ]),
      ...this.#counts(undefined),
      status: this.status,
      createdAt: this.#createdAt,
      deployments: this.controller === 'ECS' ? all.map((deployment) => this.#showDeployment(deployment)) : [],
      events,
    };
  }

  #merge(input: Settings): void {
    const deploymentConfiguration = { ...this.#settings.deploymentConfiguration, ...input.deploymentConfiguration };
    this.#settings = { ...this.#settings, ...pick(input, SETTINGS), deploymentConfiguration };
  }

  #counts(deployment: Deployment | undefined) {
    const count = (status: string) => this.deployments.tasksOf(deployment, status).length;
    return { runningCount: count('RUNNING'), pendingCount: count('PENDING') };
  }

  #showDeployment(deployment: Deployment): ShownDeployment {
    const { revision, containers: _, ...own } = deployment;
    const { loadBalancers: _balancers, serviceRegistries: _registries, ...settings } = revision;
    const primary = deployment === this.deployments.all[0];
    const counts = this.#counts(deployment);
    return {
      ...own,
      ...settings,
      ...counts,
      ...pick(this.#settings, ['launchType', 'capacityProviderStrategy']),
      status: primary ? 'PRIMARY' : 'ACTIVE',
      desiredCount: primary ? this.#settings.desiredCount : counts.runningCount,
    };
  }
}

/** By `<cluster's ARN> <name>`. */
export type LiveServices = Map<string, LiveService>;

/** As they are by now. */
export function servicesIn(services: LiveServices, clusterArn: string | undefined): LiveService[] {
  const found = [...services.values()].filter((service) => service.clusterArn === clusterArn);
  for (const { deployments } of found) deployments.catchUp();
  return found;
}
