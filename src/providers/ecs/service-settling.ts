import type { Service as LiveService } from '@aws-sdk/client-ecs';
import { MINUTE } from '../../core/clock.ts';
import { unique } from '../../core/collections.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { Service } from '../../schema/generated/aws-ecs.ts';
import type { Attributes, Existing, Setback } from '../provider.ts';
import { addressOf, lookUpService, primaryOf } from './live-services.ts';
import { reasonsFor } from './rollout-reasons.ts';
import { failureEvent, judge, restoredBy, ROLLOUT, rolloutIn, type Verdict } from './rollout.ts';

export const ROLLOUT_TAKES = MINUTE;

async function look({ aws, id, attributes, properties }: Existing<Service>) {
  const live = await lookUpService(aws, addressOf(id));
  return { live: live ?? {}, verdict: judge(live, rolloutIn(attributes), properties, aws.clock.now()) };
}

async function failure({ aws, attributes }: Existing<Service>, live: LiveService, verdict: Verdict) {
  const code = 'failed-to-settle';
  if (verdict.state === 'gone') {
    return { code, summary: 'the service has been deleted', next: 'deploy again, which makes a new one.' };
  }
  if (verdict.state === 'superseded') {
    const summary = `another deployment, of ${primaryOf(live)?.taskDefinition}, has taken the place of this one`;
    return { code, summary, next: 'find out what else deploys to the service, and deploy again.' };
  }
  const rollout = rolloutIn(attributes);
  const failed = verdict.state === 'failed' ? verdict.deployment : undefined;
  const id = failed?.id ?? rollout?.deployment;
  const cause = failed?.rolloutStateReason ?? failureEvent(live, id)?.message ?? [];
  const reasons = await reasonsFor(aws, live, id, rollout?.createdAt ?? 0);
  return {
    code,
    summary: failed ? "the service's deployment failed" : `ECS rolled the service back to ${live.taskDefinition}`,
    detail: unique([cause, reasons].flat()).join('\n') || undefined,
    next: "fix the cause, which the containers' logs may show too, and deploy again.",
  };
}

export async function settleService(resource: Existing<Service>): Promise<Attributes> {
  const { aws, attributes, site } = resource;
  const elapsed = aws.clock.now() - (rolloutIn(attributes)?.seenAt ?? 0);
  // Looks are sparse for the first half of `expected`, of which some may have passed already.
  const wait = { waitingFor: "the service's deployment to finish", expected: ROLLOUT_TAKES - 2 * elapsed };
  let warned = false;
  await aws.until(wait, async () => {
    const { live, verdict } = await look(resource);
    if (verdict.state === 'done') return true;
    if (verdict.state !== 'rolling') throw new CrowflyError(await failure(resource, live, verdict));
    const { id, failedTasks, createdAt, rolloutState } = verdict.deployment ?? {};
    const endless = rolloutState !== 'COMPLETED' && !live.deploymentConfiguration?.deploymentCircuitBreaker?.enable;
    if (failedTasks && endless && !warned) {
      warned = true;
      const reasons = await reasonsFor(aws, live, id, Number(createdAt));
      site.warn(['Its tasks are failing, and without a circuit breaker ECS tries for ever.', ...reasons].join(' '));
    }
    return false;
  });
  return { [ROLLOUT]: undefined };
}

export async function serviceSetback(resource: Existing<Service>): Promise<Setback<Service> | undefined> {
  const { live, verdict } = await look(resource);
  const rollout = rolloutIn(resource.attributes);
  const restored = rollout ? restoredBy(rollout) : {};
  switch (verdict.state) {
    case 'gone':
      return { failed: true };
    case 'failed': {
      const aboutToRollBack = live.deploymentConfiguration?.deploymentCircuitBreaker?.rollback === true;
      // No task definition is in force, so whichever the template now names is a change.
      return { revertedTo: { ...(aboutToRollBack && restored), TaskDefinition: undefined } };
    }
    case 'superseded':
      return { revertedTo: { TaskDefinition: live.taskDefinition } };
    case 'rolled-back':
      return { revertedTo: Object.keys(restored).length > 0 ? restored : { TaskDefinition: live.taskDefinition } };
    default:
      return undefined;
  }
}
