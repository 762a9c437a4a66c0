// Tells from DescribeServices what has become of one deployment. A healthy service is no answer: a rollback leaves one.
import type { Deployment, Service as LiveService } from '@aws-sdk/client-ecs';
import { type JsonObject, mapValues, sameJson } from '../../core/json.ts';
import { primaryOf, STALE_AT_MOST } from '../../rollouts/rollout-watch.ts';
import type { Service } from '../../schema/generated/aws-ecs.ts';
import type { Attributes } from '../provider.ts';

/** The attribute that holds a service's Rollout until it is ready. It is undeclared, so no template can read it. */
export const ROLLOUT = 'crowfly:rollout';

/** The properties whose change starts a deployment, and that a rollback by ECS takes back. */
export const REVISED = [
  'TaskDefinition',
  'CapacityProviderStrategy',
  'ForceNewDeployment',
  'LoadBalancers',
  'NetworkConfiguration',
  'PlatformVersion',
  'ServiceConnectConfiguration',
  'ServiceRegistries',
  'VolumeConfigurations',
  'VpcLatticeConfigurations',
] as const;

export type Rollout = {
  /** Null for a service that CodeDeploy or an external controller deploys. */
  readonly deployment: string | null;
  readonly taskDefinition: string | null;
  /** By ECS's clock. */
  readonly createdAt: number;
  /** By ours. */
  readonly seenAt: number;
  /** What a rollback would restore, with null for a property that was absent. */
  readonly before: JsonObject;
  /** It has hooks or is no rolling one, so only ECS's record of service deployments tells how it went. */
  readonly staged?: true;
};

export type Verdict =
  | { readonly state: 'gone' }
  /** `deployment` is the one that counts, which may be a successor with the same task definition. */
  | { readonly state: 'rolling' | 'done' | 'failed'; readonly deployment?: Deployment }
  | { readonly state: 'rolled-back' | 'superseded' };

export const rolloutIn = (attributes: Attributes) => attributes[ROLLOUT] as Rollout | undefined;

/** From the answer to a write, which is never stale. */
export function rolloutOf(live: LiveService | undefined, now: number, before: JsonObject = {}): Rollout {
  const { id = null, taskDefinition = null, createdAt = 0 } = primaryOf(live) ?? {};
  return { deployment: id, taskDefinition, createdAt: Number(createdAt), seenAt: now, before };
}

export const restoredBy = ({ before }: Rollout): Service => mapValues(before, (value) => value ?? undefined);

/** Whether the properties are those from before the rollout again. */
export function isTakenBack(rollout: Rollout, properties: Service): boolean {
  const restored = restoredBy(rollout);
  const names = REVISED.filter((name) => name in restored);
  return names.length > 0 && names.every((name) => sameJson(restored[name], properties[name]));
}

/** Whether the rollout's failure no longer matters. */
const isAbandoned = (rollout: Rollout, properties: Service, live: LiveService) =>
  Object.keys(rollout.before).length > 0
    ? isTakenBack(rollout, properties)
    : live.taskDefinition === properties.TaskDefinition;

export const failureEvent = ({ events = [] }: LiveService, deployment: string | null | undefined) =>
  events.find(({ message = '' }) => message.includes(`(deployment ${deployment}) deployment failed`));

function progressOf(live: LiveService, deployment: Deployment | undefined): Verdict {
  const { runningCount = 0, desiredCount = 0, deployments = [] } = live;
  if (deployment?.rolloutState === 'FAILED') return { state: 'failed', deployment };
  // Its tasks come from task sets, which are made after it.
  if (live.deploymentController?.type === 'EXTERNAL') return { state: 'done' };
  // Behind a Classic Load Balancer there is no rollout state.
  const finished = deployment?.rolloutState ? deployment.rolloutState === 'COMPLETED' : deployments.length <= 1;
  return { state: finished && runningCount >= desiredCount ? 'done' : 'rolling', deployment };
}

export function judge(
  live: LiveService | undefined,
  rollout: Rollout | undefined,
  wanted: Service,
  now: number,
): Verdict {
  const mayBeStale = rollout !== undefined && now - rollout.seenAt < STALE_AT_MOST;
  if (live?.status !== 'ACTIVE') return { state: mayBeStale && live?.status !== 'DRAINING' ? 'rolling' : 'gone' };
  const primary = primaryOf(live);
  if (!rollout?.deployment || primary?.id === rollout.deployment) return progressOf(live, primary);
  const ours = live.deployments?.find(({ id }) => id === rollout.deployment);
  const failed = ours?.rolloutState === 'FAILED' || failureEvent(live, rollout.deployment) !== undefined;
  const isNewer = Number(primary?.createdAt) > rollout.createdAt;
  const isWanted = [rollout.taskDefinition, wanted.TaskDefinition].includes(primary?.taskDefinition);
  if (!failed && isNewer && isWanted) return progressOf(live, primary);
  if (!failed && mayBeStale) return { state: 'rolling' };
  if (!failed && isNewer) return { state: 'superseded' };
  return isAbandoned(rollout, wanted, live) ? progressOf(live, primary) : { state: 'rolled-back' };
}
