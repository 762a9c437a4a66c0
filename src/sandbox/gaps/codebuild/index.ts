import type { Gaps } from '../gap.ts';

export const codeBuildGaps: Gaps[] = [];
