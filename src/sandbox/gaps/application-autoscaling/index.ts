import type { Gaps } from '../gap.ts';

export const applicationAutoScalingGaps: Gaps[] = [];
