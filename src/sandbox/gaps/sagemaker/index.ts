import type { Gaps } from '../gap.ts';

export const sageMakerGaps: Gaps[] = [];
