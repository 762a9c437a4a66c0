import type { Gaps } from '../gap.ts';

export const codeCommitGaps: Gaps[] = [];
