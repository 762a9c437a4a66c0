import type { Gaps } from '../gap.ts';

export const ecsGaps: Gaps[] = [];
