import {
  DeleteAutoScalingGroupCommand,
  SetInstanceProtectionCommand,
  UpdateAutoScalingGroupCommand,
} from '@aws-sdk/client-auto-scaling';
import type { Aws } from '../../../aws/aws.ts';
import { autoScaling } from '../../../aws/services/auto-scaling.ts';
import { MINUTE } from '../../../core/clock.ts';
import { chunks } from '../../../core/collections.ts';
import { isGoing, type LiveGroup, lookUpGroup, unlessGone } from '../groups.ts';
import { hooksOf } from '../hooks.ts';
import { isSuspended } from './capacity.ts';

const IDS_PER_CALL = 50;

async function unprotectInstances(aws: Aws, { AutoScalingGroupName, Instances = [] }: LiveGroup): Promise<void> {
  const ids = Instances.flatMap(({ InstanceId, ProtectedFromScaleIn, LifecycleState }) =>
    InstanceId && ProtectedFromScaleIn && LifecycleState === 'InService' ? [InstanceId] : [],
  );
  for (const InstanceIds of chunks(ids, IDS_PER_CALL)) {
    const input = { AutoScalingGroupName, InstanceIds, ProtectedFromScaleIn: false };
    await aws.send(autoScaling, new SetInstanceProtectionCommand(input));
  }
}

/** A forced delete skips termination hooks, so a group that has one is scaled in first. */
async function runTerminationHooks(aws: Aws, name: string, group: LiveGroup): Promise<void> {
  if (!(await hooksOf(aws, name)).some((hook) => hook.LifecycleTransition.endsWith('_TERMINATING'))) return;
  await unprotectInstances(aws, group);
  const empty = { AutoScalingGroupName: name, MinSize: 0, MaxSize: 0, DesiredCapacity: 0 };
  await aws.send(autoScaling, new UpdateAutoScalingGroupCommand(empty));
  await aws.until({ waitingFor: "the instances' termination hooks", expected: 2 * MINUTE }, async () => {
    const live = await lookUpGroup(aws, name);
    if (live) await unprotectInstances(aws, live);
    // Scaling in never removes these.
    return (live?.Instances ?? []).every(({ LifecycleState = '' }) => /Standby|Retained/.test(LifecycleState));
  });
}

export async function deleteGroup({ aws, id }: { aws: Aws; id: string }): Promise<void> {
  const live = await lookUpGroup(aws, id);
  if (!live) return;
  if (!isGoing(live)) {
    // A protected group keeps its instances, and AWS's refusal says why.
    const isProtected = (live.DeletionProtection ?? 'none') !== 'none';
    const hasInstances = Boolean(live.Instances?.length);
    if (hasInstances && !isProtected && !isSuspended(live, 'Terminate')) await runTerminationHooks(aws, id, live);
    const input = { AutoScalingGroupName: id, ForceDelete: hasInstances || !isProtected };
    await unlessGone(aws.send(autoScaling, new DeleteAutoScalingGroupCommand(input)));
  }
  // Until then it holds its name, and its instances their subnets and security groups.
  await aws.until(
    { waitingFor: 'the group to be deleted', expected: MINUTE },
    async () => !(await lookUpGroup(aws, id)),
  );
}
