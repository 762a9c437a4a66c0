import type { Gaps } from '../../gap.ts';

export const computeGaps: Gaps[] = [];
