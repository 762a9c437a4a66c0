import type { Gaps } from '../gap.ts';

export const cloudFormationGaps: Gaps[] = [];
