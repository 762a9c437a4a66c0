import type { Gaps } from '../gap.ts';

export const elbV2Gaps: Gaps[] = [];
