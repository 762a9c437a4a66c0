import type { Gaps } from './gap.ts';

/** Where moto departs from KMS. */
export const kmsGaps: Gaps = () => ({});
