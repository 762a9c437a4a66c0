// Lifecycle hooks, which are resources of their own or part of their group.
import {
  DeleteLifecycleHookCommand,
  DescribeLifecycleHooksCommand,
  PutLifecycleHookCommand,
} from '@aws-sdk/client-auto-scaling';
import type { Aws } from '../../aws/aws.ts';
import { autoScaling } from '../../aws/services/auto-scaling.ts';
import type { AutoScalingGroup_LifecycleHookSpecification as Hook } from '../../schema/generated/aws-autoscaling.ts';
import { dropsAny, pick } from '../parts/shapes.ts';
import { unlessGone } from './groups.ts';

const UNCLEARABLE = ['NotificationMetadata', 'NotificationTargetARN', 'RoleARN'] as const;
const DEFAULTS = { DefaultResult: 'ABANDON', HeartbeatTimeout: 3600 };

export const HOOK_SETTINGS = ['LifecycleTransition', 'DefaultResult', 'HeartbeatTimeout', ...UNCLEARABLE] as const;

export async function hooksOf(aws: Aws, AutoScalingGroupName: string) {
  const found = await unlessGone(aws.send(autoScaling, new DescribeLifecycleHooksCommand({ AutoScalingGroupName })));
  return (found?.LifecycleHooks ?? []).map((hook) => pick(hook, ['LifecycleHookName', ...HOOK_SETTINGS]) as Hook);
}

export const deleteHook = (aws: Aws, AutoScalingGroupName: string, LifecycleHookName: string) =>
  unlessGone(aws.send(autoScaling, new DeleteLifecycleHookCommand({ AutoScalingGroupName, LifecycleHookName })));

/** A put keeps what it is not given, so a hook that loses a setting with no default is made anew. */
export async function putHook(aws: Aws, AutoScalingGroupName: string, hook: Hook, previous: Partial<Hook> = {}) {
  if (dropsAny(previous, hook, UNCLEARABLE)) await deleteHook(aws, AutoScalingGroupName, hook.LifecycleHookName);
  await aws.send(autoScaling, new PutLifecycleHookCommand({ ...DEFAULTS, ...hook, AutoScalingGroupName }));
}
