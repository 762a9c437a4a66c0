import type { Gaps } from '../gap.ts';

export const elasticsearchGaps: Gaps[] = [];
