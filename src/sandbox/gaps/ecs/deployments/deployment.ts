// A revision of a service with its tasks, as DescribeServices lists it.
import { randomInt } from 'node:crypto';
import type * as ECS from '@aws-sdk/client-ecs';

/** The settings whose change starts a deployment. */
export const REVISED = [
  'taskDefinition',
  'networkConfiguration',
  'platformVersion',
  'loadBalancers',
  'serviceRegistries',
  'serviceConnectConfiguration',
  'volumeConfigurations',
  'vpcLatticeConfigurations',
] as const;

export type Revision = Pick<ECS.CreateServiceRequest, (typeof REVISED)[number]>;

/** The service, as its scheduler sees it. */
export interface Scheduled {
  readonly name: string;
  readonly clusterArn: string;
  desiredCount(): number;
  /** Undefined unless ECS is the deployment controller. */
  configuration(): ECS.DeploymentConfiguration | undefined;
  capacity(): Pick<ECS.ServiceRevision, 'launchType' | 'capacityProviderStrategy'>;
}

export interface Deployment {
  readonly id: string;
  readonly revision: Revision;
  readonly serviceRevision: ECS.ServiceRevision & { serviceRevisionArn: string };
  readonly containers: readonly ECS.ContainerDefinition[];
  readonly createdAt: Date;
  updatedAt: Date;
  rolloutState: ECS.DeploymentRolloutState;
  rolloutStateReason: string;
  failedTasks: number;
}

export const arnIn = ({ clusterArn, name }: Scheduled, kind: string) =>
  `${clusterArn.replace(':cluster/', `:${kind}/`)}/${name}`;

export function newDeployment(
  service: Scheduled,
  revision: Revision,
  containers: Deployment['containers'],
): Deployment {
  const number = Array.from({ length: 19 }, () => randomInt(10)).join('');
  const id = `ecs-svc/${number}`;
  const createdAt = new Date();
  return {
    id,
    revision,
    serviceRevision: {
      ...revision,
      ...service.capacity(),
      serviceRevisionArn: `${arnIn(service, 'service-revision')}/${number}`,
      serviceArn: arnIn(service, 'service'),
      clusterArn: service.clusterArn,
      containerImages: containers.map(({ name, image }) => ({ containerName: name, image })),
      createdAt,
    },
    containers,
    createdAt,
    updatedAt: createdAt,
    rolloutState: 'IN_PROGRESS',
    rolloutStateReason: `ECS deployment ${id} in progress.`,
    failedTasks: 0,
  };
}

export function mark(deployment: Deployment, rolloutState: ECS.DeploymentRolloutState, reason: string): void {
  Object.assign(deployment, { rolloutState, rolloutStateReason: `ECS deployment ${reason}`, updatedAt: new Date() });
}

/** How many failed tasks trip the circuit breaker. */
export function thresholdOf(breaker: ECS.DeploymentCircuitBreaker | undefined, desiredCount: number): number {
  const { type = 'BOUNDED_PERCENT', value = 50 } = breaker?.thresholdConfiguration ?? {};
  const share = Math.ceil((desiredCount * value) / 100);
  if (type === 'COUNT') return value;
  return type === 'UNBOUNDED_PERCENT' ? share : Math.min(200, Math.max(3, share));
}
