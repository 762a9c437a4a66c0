import { group } from './group/group.ts';
import { launchConfiguration } from './launch-configuration.ts';
import { lifecycleHook } from './lifecycle-hook.ts';
import { scalingPolicy } from './scaling-policy.ts';
import { scheduledAction } from './scheduled-action.ts';

export const providers = [group, launchConfiguration, lifecycleHook, scalingPolicy, scheduledAction];
