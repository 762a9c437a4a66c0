import type { Gaps } from '../gap.ts';

export const kinesisGaps: Gaps[] = [];
