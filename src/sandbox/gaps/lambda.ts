import type { Gaps } from './gap.ts';

/** Where moto departs from Lambda. */
export const lambdaGaps: Gaps = () => ({});
