import type { Service as LiveService, Task } from '@aws-sdk/client-ecs';
import { MINUTE } from '../../core/clock.ts';
import { unique } from '../../core/collections.ts';
import { reasonsFor } from '../../rollouts/reasons.ts';
import { FIX_THE_CAUSE, rolloutFailure, SERVICE_GONE, supersededBy } from '../../rollouts/rollout-report.ts';
import { lookAtRollout, primaryOf } from '../../rollouts/rollout-watch.ts';
import type { Service } from '../../schema/generated/aws-ecs.ts';
import type { Attributes, Existing, Setback } from '../provider.ts';
import { addressOf, lookUpService } from './live-services.ts';
import { failureEvent, judge, restoredBy, ROLLOUT, rolloutIn, type Verdict } from './rollout.ts';
import { isUndone, settleStaged, stagedWatch, wantsItUndone } from './staged-rollout.ts';
import { ecsPort } from './watching.ts';

export const ROLLOUT_TAKES = MINUTE;

async function look({ aws, id, attributes, properties }: Existing<Service>) {
  const live = await lookUpService(aws, addressOf(id));
  return { live: live ?? {}, verdict: judge(live, rolloutIn(attributes), properties, aws.clock.now()) };
}

const startedBy = (deployment: string | null | undefined) => (task: Task) => task.startedBy === deployment;

async function failure({ aws, attributes }: Existing<Service>, live: LiveService, verdict: Verdict) {
  if (verdict.state === 'gone') return SERVICE_GONE;
  if (verdict.state === 'superseded') return supersededBy(primaryOf(live)?.taskDefinition);
  const rollout = rolloutIn(attributes);
  const failed = verdict.state === 'failed' ? verdict.deployment : undefined;
  const id = failed?.id ?? rollout?.deployment;
  const cause = failed?.rolloutStateReason ?? failureEvent(live, id)?.message ?? [];
  const reasons = await reasonsFor(ecsPort(aws), live, startedBy(id), rollout?.createdAt ?? 0);
  return {
    code: 'failed-to-settle',
    summary: failed ? "the service's deployment failed" : `ECS rolled the service back to ${live.taskDefinition}`,
    detail: unique([cause, reasons].flat()).join('\n') || undefined,
    next: FIX_THE_CAUSE,
  };
}

/** Warns once. */
function endlessFailureWarning({ aws, site }: Existing<Service>) {
  let warned = false;
  return async (live: LiveService, deployment = primaryOf(live)) => {
    const { id, failedTasks, createdAt, rolloutState } = deployment ?? {};
    const endless = rolloutState !== 'COMPLETED' && !live.deploymentConfiguration?.deploymentCircuitBreaker?.enable;
    if (!failedTasks || !endless || warned) return;
    warned = true;
    const reasons = await reasonsFor(ecsPort(aws), live, startedBy(id), Number(createdAt));
    site.warn(['Its tasks are failing, and without a circuit breaker ECS tries for ever.', ...reasons].join(' '));
  };
}

export async function settleService(resource: Existing<Service>): Promise<Attributes> {
  const { aws, attributes } = resource;
  const warnIfEndless = endlessFailureWarning(resource);
  const watch = stagedWatch(resource);
  if (watch) return settleStaged(resource, watch, warnIfEndless).then(() => ({ [ROLLOUT]: undefined }));
  const elapsed = aws.clock.now() - (rolloutIn(attributes)?.seenAt ?? 0);
  // Looks are sparse for the first half of `expected`, of which some may have passed already.
  const wait = { waitingFor: "the service's deployment to finish", expected: ROLLOUT_TAKES - 2 * elapsed };
  const watched = { ...addressOf(resource.id), taskDefinition: rolloutIn(attributes)?.taskDefinition ?? '' };
  await aws.until(wait, async () => {
    const { live, verdict } = await look(resource);
    if (verdict.state === 'done') return true;
    if (verdict.state !== 'rolling') throw rolloutFailure(await failure(resource, live, verdict), watched);
    if (verdict.deployment) await warnIfEndless(live, verdict.deployment);
    return false;
  });
  return { [ROLLOUT]: undefined };
}

async function lookBack(resource: Existing<Service>): Promise<{ live: LiveService; verdict: Verdict }> {
  const watch = stagedWatch(resource);
  if (!watch) return look(resource);
  const sighting = await lookAtRollout(ecsPort(resource.aws), watch);
  const { live, state } = sighting;
  if (isUndone(sighting) && wantsItUndone(resource)) return { live, verdict: { state: 'rolling' } };
  return { live, verdict: { state: state === 'rolling-back' ? 'rolled-back' : state } };
}

export async function serviceSetback(resource: Existing<Service>): Promise<Setback<Service> | undefined> {
  const { live, verdict } = await lookBack(resource);
  const rollout = rolloutIn(resource.attributes);
  const restored = rollout ? restoredBy(rollout) : {};
  switch (verdict.state) {
    case 'gone':
      return { failed: true };
    case 'failed': {
      const aboutToRollBack =
        !rollout?.staged && live.deploymentConfiguration?.deploymentCircuitBreaker?.rollback === true;
      // No task definition is in force, so whichever the template now names is a change.
      return { revertedTo: { ...(aboutToRollBack && restored), TaskDefinition: undefined } };
    }
    case 'superseded':
      return { revertedTo: { TaskDefinition: live.taskDefinition } };
    case 'rolled-back':
      if (Object.keys(restored).length > 0) return { revertedTo: restored };
      // A first deployment has nothing to go back to.
      return { revertedTo: { TaskDefinition: rollout?.staged ? undefined : live.taskDefinition } };
    default:
      return undefined;
  }
}
