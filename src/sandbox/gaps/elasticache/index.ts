import type { Gaps } from '../gap.ts';

export const elastiCacheGaps: Gaps[] = [];
