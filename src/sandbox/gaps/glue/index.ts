import type { Gaps } from '../gap.ts';

export const glueGaps: Gaps[] = [];
