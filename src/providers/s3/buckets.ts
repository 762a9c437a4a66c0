// Lookups that both S3 providers need.
import { ListBucketsCommand } from '@aws-sdk/client-s3';
import { s3 } from '../../aws/services/s3.ts';
import type { Context } from '../provider.ts';

export interface BucketAddress {
  readonly Bucket: string;
  readonly ExpectedBucketOwner: string;
}

/** Names are global, and a deleted bucket's name may pass to a stranger, so every call names the owner too. */
export function addressOf({ id, environment }: Context & { readonly id: string }): BucketAddress {
  return { Bucket: id, ExpectedBucketOwner: environment.account };
}

export function bucketNames({ aws }: Context): Promise<string[]> {
  return aws.all(
    s3,
    (ContinuationToken) => new ListBucketsCommand({ ContinuationToken, BucketRegion: aws.region }),
    (page) => [page.Buckets?.flatMap(({ Name }) => Name ?? []), page.ContinuationToken],
  );
}
