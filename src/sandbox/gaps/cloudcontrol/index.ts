import type { Gaps } from '../gap.ts';

export const cloudControlGaps: Gaps[] = [];
