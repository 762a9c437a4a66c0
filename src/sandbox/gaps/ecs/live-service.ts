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
import { hasPassed } from '../../realism/timing.ts';
import type { Background } from './background.ts';
import { type Deployment, REVISED, type Revision } from './deployments/deployment.ts';
import type { Rollout } from './deployments/rollout.ts';
import { Scheduler } from './deployments/scheduler.ts';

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
  readonly scheduler: Scheduler;
  readonly #createdAt = new Date();
  #settings = DEFAULTS;
  #goneAt: number | undefined;

  constructor(
    readonly name: string,
    readonly clusterArn: string,
    readonly creation: CreateServiceRequest,
    containers: readonly ContainerDefinition[],
    background: Background,
  ) {
    this.#merge(creation);
    const scheduled = {
      name,
      clusterArn,
      desiredCount: () => (this.controller === 'EXTERNAL' ? 0 : (this.#settings.desiredCount ?? 0)),
      configuration: () => (this.controller === 'ECS' ? this.#settings.deploymentConfiguration : undefined),
      capacity: () => this.#capacity,
    };
    this.scheduler = new Scheduler(scheduled, background);
    this.scheduler.start({ loadBalancers: [], serviceRegistries: [], ...pick(creation, REVISED) }, containers);
  }

  get status(): 'ACTIVE' | 'DRAINING' | 'INACTIVE' {
    if (this.#goneAt === undefined) return 'ACTIVE';
    return hasPassed(this.#goneAt) ? 'INACTIVE' : 'DRAINING';
  }

  get controller() {
    return this.#settings.deploymentController?.type;
  }

  /** Only ECS's own controller keeps this history, and it goes with the service. */
  get rollouts(): readonly Rollout[] {
    return this.controller === 'ECS' && this.status !== 'INACTIVE' ? this.scheduler.rollouts : [];
  }

  get #capacity() {
    const { launchType, capacityProviderStrategy } = this.#settings;
    return {
      launchType: launchType ?? (capacityProviderStrategy?.length ? undefined : 'EC2'),
      capacityProviderStrategy,
    };
  }

  get revision(): Revision {
    return this.scheduler.deployments[0]?.revision ?? {};
  }

  update(input: UpdateServiceRequest, containers: readonly ContainerDefinition[]): void {
    this.#merge(input);
    const revision = { ...this.revision, ...pick(input, REVISED) };
    if (input.forceNewDeployment || !isDeepStrictEqual(revision, this.revision)) {
      this.scheduler.start(revision, containers);
    } else if (input.desiredCount !== undefined) {
      this.scheduler.rescale();
    }
  }

  delete(): void {
    this.#merge({ desiredCount: 0 });
    this.#goneAt = this.scheduler.drain();
  }

  /** `kept` is moto's account of it. */
  show(kept: Service | undefined): Service {
    const { deployments, events } = this.scheduler;
    return {
      ...kept,
      ...this.#settings,
      ...this.#capacity,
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
      deployments: this.controller === 'ECS' ? deployments.map((deployment) => this.#showDeployment(deployment)) : [],
      currentServiceDeployment: this.rollouts[0]?.arn,
      events: [...events],
    };
  }

  #merge(input: Settings): void {
    const deploymentConfiguration = { ...this.#settings.deploymentConfiguration, ...input.deploymentConfiguration };
    this.#settings = { ...this.#settings, ...pick(input, SETTINGS), deploymentConfiguration };
  }

  #counts(deployment: Deployment | undefined) {
    const count = (status: 'RUNNING' | 'PENDING') => this.scheduler.tasks.of(deployment, status).length;
    return { runningCount: count('RUNNING'), pendingCount: count('PENDING') };
  }

  #showDeployment(deployment: Deployment): ShownDeployment {
    const { revision } = deployment;
    const { loadBalancers, serviceRegistries: _registries, ...settings } = revision;
    const primary = deployment === this.scheduler.deployments[0];
    const counts = this.#counts(deployment);
    const behindClassic = loadBalancers?.some(
      ({ loadBalancerName, targetGroupArn }) => loadBalancerName && !targetGroupArn,
    );
    return {
      ...pick(deployment, ['id', 'createdAt', 'updatedAt', 'failedTasks']),
      ...(!behindClassic && pick(deployment, ['rolloutState', 'rolloutStateReason'])),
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

export const servicesIn = (services: LiveServices, clusterArn: string | undefined): LiveService[] =>
  [...services.values()].filter((service) => service.clusterArn === clusterArn);

export const nameIn = (reference = '') => reference.slice(reference.lastIndexOf('/') + 1);

export const serviceNamed = (services: LiveServices, clusterArn: string | undefined, reference: string | undefined) =>
  services.get(`${clusterArn} ${nameIn(reference)}`);
