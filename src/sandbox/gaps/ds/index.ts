import type { Gaps } from '../gap.ts';

export const directoryServiceGaps: Gaps[] = [];
