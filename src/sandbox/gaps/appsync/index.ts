import type { Gaps } from '../gap.ts';

export const appSyncGaps: Gaps[] = [];
