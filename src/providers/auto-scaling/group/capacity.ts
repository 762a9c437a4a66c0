// Whether a group has its instances. A launch that fails shows nowhere but in the group's activities.
import { type Activity, DescribeScalingActivitiesCommand } from '@aws-sdk/client-auto-scaling';
import type { Aws } from '../../../aws/aws.ts';
import { autoScaling } from '../../../aws/services/auto-scaling.ts';
import { MINUTE, SECOND } from '../../../core/clock.ts';
import { CrowflyError } from '../../../core/errors.ts';
import type { Existing } from '../../provider.ts';
import { isGoing, type LiveGroup, lookUpGroup } from '../groups.ts';

export const LAUNCH_TAKES = 40 * SECOND;

/** Auto Scaling tries again by itself, and these often pass: IAM catches up, or another zone has room. */
const MAY_PASS = /Instance ?Profile|Authentication Failure|(sufficient|Spot) .*capacity/i;
const MAY_PASS_FOR = 3 * MINUTE;
const NEW_GROUP_LAG = 15 * SECOND;

const isFailedLaunch = ({ StatusCode, Description = '' }: Activity) =>
  (StatusCode === 'Failed' || StatusCode === 'Cancelled') && Description.startsWith('Launching');

/** Gives a check that throws once a launch has failed. What had failed by its first call is history. */
export function watchLaunches(aws: Aws, AutoScalingGroupName: string): () => Promise<void> {
  const started = aws.clock.now();
  let history: Set<string | undefined> | undefined;
  return async () => {
    const command = new DescribeScalingActivitiesCommand({ AutoScalingGroupName });
    const failed = ((await aws.send(autoScaling, command)).Activities ?? []).filter(isFailedLaunch);
    history ??= new Set(failed.map(({ ActivityId }) => ActivityId));
    for (const { ActivityId, StatusMessage, Description } of failed) {
      if (history.has(ActivityId)) continue;
      history.add(ActivityId);
      if (MAY_PASS.test(StatusMessage ?? '') && aws.clock.now() - started < MAY_PASS_FOR) continue;
      throw new CrowflyError({
        code: 'failed-to-settle',
        summary: `the group could not launch an instance: ${StatusMessage ?? Description}`,
        next: 'fix the cause and deploy again.',
      });
    }
  };
}

export const isSuspended = ({ SuspendedProcesses = [] }: LiveGroup, process: string) =>
  SuspendedProcesses.some(({ ProcessName }) => ProcessName === process);

const capacityInService = ({ Instances = [] }: LiveGroup) =>
  Instances.filter(({ LifecycleState }) => LifecycleState === 'InService').reduce(
    (sum, { WeightedCapacity = '1' }) => sum + Number(WeightedCapacity),
    0,
  );

export function untilInService({ aws, id, site }: Existing<unknown>): Promise<LiveGroup> {
  const started = aws.clock.now();
  const checkLaunches = watchLaunches(aws, id);
  return aws.until({ waitingFor: "the group's instances to be in service", expected: LAUNCH_TAKES }, async () => {
    const live = await lookUpGroup(aws, id);
    if (!live && aws.clock.now() - started < NEW_GROUP_LAG) return undefined;
    if (!live || isGoing(live)) {
      throw new CrowflyError({
        code: 'failed-to-settle',
        summary: `the group ${id} has been deleted`,
        next: 'give the construct a new id, so that a new group is made.',
      });
    }
    if (capacityInService(live) >= (live.DesiredCapacity ?? 0)) return live;
    if (isSuspended(live, 'Launch')) {
      site.warn('It is short of instances, and stays so while its Launch process is suspended');
      return live;
    }
    await checkLaunches();
    return undefined;
  });
}
