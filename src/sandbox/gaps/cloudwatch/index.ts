import type { Gaps } from '../gap.ts';

export const cloudWatchGaps: Gaps[] = [];
