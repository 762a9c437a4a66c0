import { bucketPolicy } from './bucket-policy.ts';
import { bucket } from './bucket.ts';

export const providers = [bucket, bucketPolicy];
