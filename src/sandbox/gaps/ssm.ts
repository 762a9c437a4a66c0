import type { Gaps } from './gap.ts';

/** Where moto departs from Systems Manager. */
export const ssmGaps: Gaps = () => ({});
