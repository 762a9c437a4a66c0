import type { Gaps } from '../gap.ts';

export const firehoseGaps: Gaps[] = [];
