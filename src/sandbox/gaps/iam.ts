import type { Gaps } from './gap.ts';

/** Where moto departs from IAM. */
export const iamGaps: Gaps = () => ({});
