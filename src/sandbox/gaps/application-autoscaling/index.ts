import type { Gaps } from '../gap.ts';
import { policyFixes } from './policies.ts';
import { targetFixes } from './targets.ts';

export const applicationAutoScalingGaps: Gaps[] = [targetFixes, policyFixes];
