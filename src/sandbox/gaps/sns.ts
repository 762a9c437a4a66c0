import type { Gaps } from './gap.ts';

/** Where moto departs from SNS. */
export const snsGaps: Gaps = () => ({});
