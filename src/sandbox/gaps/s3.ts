import type { Gaps } from './gap.ts';

/** Where moto departs from S3. */
export const s3Gaps: Gaps = () => ({});
