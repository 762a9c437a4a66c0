import type { Gaps } from '../gap.ts';

export const schedulerGaps: Gaps[] = [];
