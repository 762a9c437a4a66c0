import type { Gaps } from '../gap.ts';

export const fsxGaps: Gaps[] = [];
