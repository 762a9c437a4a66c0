import type { Gaps } from '../gap.ts';

export const acmGaps: Gaps[] = [];
