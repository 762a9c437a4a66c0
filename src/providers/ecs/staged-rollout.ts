// Follows a deployment that has hooks, or is blue/green, linear or canary. ECS gives those no dependable rollout state.
import type { Service as LiveService } from '@aws-sdk/client-ecs';
import { isObject } from '../../core/json.ts';
import { rolloutFailure, RolloutReport } from '../../rollouts/rollout-report.ts';
import { lookAtRollout, type Sighting, type Watch } from '../../rollouts/rollout-watch.ts';
import type { Service } from '../../schema/generated/aws-ecs.ts';
import type { Existing } from '../provider.ts';
import { addressOf } from './live-services.ts';
import { isTakenBack, type Rollout, rolloutIn } from './rollout.ts';
import { ecsPort, pauseBetweenLooks } from './watching.ts';

export function hasHooks({ DeploymentConfiguration: configuration }: { DeploymentConfiguration?: unknown }): boolean {
  const hooks = isObject(configuration) ? configuration.LifecycleHooks : undefined;
  return Array.isArray(hooks) && hooks.length > 0;
}

/** For a rollout that a write with these properties has started. */
export function markedIfStaged(rollout: Rollout, properties: Service): Rollout {
  const { DeploymentConfiguration: { Strategy = 'ROLLING' } = {}, DeploymentController: { Type = 'ECS' } = {} } =
    properties;
  return Type === 'ECS' && (Strategy !== 'ROLLING' || hasHooks(properties)) ? { ...rollout, staged: true } : rollout;
}

/** Undefined unless the service has a staged rollout under way. */
export function stagedWatch({ id, attributes }: Existing<Service>): Watch | undefined {
  const { staged, taskDefinition, seenAt = 0, createdAt } = rolloutIn(attributes) ?? {};
  return staged && taskDefinition ? { ...addressOf(id), taskDefinition, since: seenAt, createdAt } : undefined;
}

export const isUndone = (sighting?: Sighting) => ['rolling-back', 'rolled-back'].includes(sighting?.state ?? '');

/** Whether the service is going back to what it had, which is just what ECS's own rollback brings. */
export function wantsItUndone({ attributes, properties }: Existing<Service>): boolean {
  const rollout = rolloutIn(attributes);
  return rollout !== undefined && isTakenBack(rollout, properties);
}

export async function settleStaged(
  resource: Existing<Service>,
  watch: Watch,
  whileRolling: (live: LiveService) => Promise<void>,
): Promise<void> {
  const { aws } = resource;
  const ecs = ecsPort(aws);
  const report = new RolloutReport(ecs, watch);
  for (;;) {
    const sighting = await lookAtRollout(ecs, watch);
    const { state, live } = sighting;
    const welcome = ['rolling', 'done'].includes(state) || (isUndone(sighting) && wantsItUndone(resource));
    if (!welcome) throw rolloutFailure(await report.failure(sighting), watch);
    const ended = state === 'done' || state === 'rolled-back';
    if (ended && (live.runningCount ?? 0) >= (live.desiredCount ?? 0)) return;
    await whileRolling(live);
    await pauseBetweenLooks(aws, await report.stage(sighting), watch.since);
  }
}
