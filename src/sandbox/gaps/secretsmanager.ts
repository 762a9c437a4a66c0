import type { Gaps } from './gap.ts';

/** Where moto departs from Secrets Manager. */
export const secretsManagerGaps: Gaps = () => ({});
