import type { Gaps } from '../gap.ts';

export const codeDeployGaps: Gaps[] = [];
