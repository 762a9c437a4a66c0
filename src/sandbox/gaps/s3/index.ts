import { s3OwnerGaps, s3PolicyGaps } from './access.ts';
import { s3BucketGaps } from './buckets.ts';
import { s3WriteGaps } from './writes.ts';

export const s3Gaps = [s3OwnerGaps, s3BucketGaps, s3PolicyGaps, s3WriteGaps];
