import type { Gaps } from '../gap.ts';

export const stepFunctionsGaps: Gaps[] = [];
