import type { Gaps } from '../gap.ts';

export const rdsGaps: Gaps[] = [];
