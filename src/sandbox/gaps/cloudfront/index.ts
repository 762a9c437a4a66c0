import type { Gaps } from '../gap.ts';

export const cloudFrontGaps: Gaps[] = [];
