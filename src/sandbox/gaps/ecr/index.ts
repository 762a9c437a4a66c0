import type { Gaps } from '../gap.ts';

export const ecrGaps: Gaps[] = [];
