import type { Gaps } from '../gap.ts';

export const autoScalingGaps: Gaps[] = [];
