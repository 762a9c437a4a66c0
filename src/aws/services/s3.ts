import { S3Client } from '@aws-sdk/client-s3';
import { MINUTE, SECOND } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const s3: Service = {
  name: 'S3',
  // Only AWS's own hosts are sure to have a name for each bucket.
  createClient: (settings, customEndpoint) => new S3Client({ ...settings, forcePathStyle: customEndpoint }),
  notFound: [
    'NoSuchBucket',
    'NoSuchKey',
    'NotFound',
    // Each setting of a bucket has its own way to be absent.
    'NoSuchBucketPolicy',
    'NoSuchConfiguration',
    'NoSuchCORSConfiguration',
    'NoSuchLifecycleConfiguration',
    'NoSuchPublicAccessBlockConfiguration',
    'NoSuchTagSet',
    'NoSuchWebsiteConfiguration',
    'ObjectLockConfigurationNotFoundError',
    'OwnershipControlsNotFoundError',
    'ReplicationConfigurationNotFoundError',
    'ServerSideEncryptionConfigurationNotFoundError',
  ],
  transient: [
    { code: 'MalformedPolicy', message: /Invalid principal in policy/, cause: 'iam' },
    { code: 'OperationAborted', cause: 'busy', waitingFor: 'another change to the bucket', lastsAtMost: 2 * MINUTE },
    {
      code: 'ConditionalRequestConflict',
      cause: 'busy',
      waitingFor: 'another write to the object',
      lastsAtMost: MINUTE,
    },
    {
      operation: /^PutBucket(Policy|Acl)$/,
      code: 'AccessDenied',
      message: /BlockPublic(Policy|Acls)/,
      cause: 'busy',
      waitingFor: 'S3 to lift the block on public access',
      lastsAtMost: 10 * SECOND,
    },
    {
      code: 'InvalidArgument',
      message: /Unable to validate the following destination configurations/,
      cause: 'busy',
      waitingFor: "the notifications' destinations to admit S3",
      lastsAtMost: MINUTE,
    },
    // A bucket can be named as soon as it exists, so another may point at it before its settings are in place.
    {
      operation: /^PutBucketReplication$/,
      code: 'InvalidRequest',
      message: /versioning/i,
      cause: 'busy',
      waitingFor: 'versioning to be enabled',
      lastsAtMost: 30 * SECOND,
    },
    {
      code: 'InvalidTargetBucketForLogging',
      cause: 'busy',
      waitingFor: 'the log bucket to admit S3',
      lastsAtMost: 10 * SECOND,
    },
  ],
  locks: ({ input }) => (input.Key === undefined && typeof input.Bucket === 'string' ? input.Bucket : undefined),
};

/** By default the SDK signs the checksum of an empty body into a URL, and any real body is then refused. */
export const s3Presigning: Service = {
  name: 'S3 presigning',
  createClient: (settings, customEndpoint) =>
    new S3Client({ ...settings, forcePathStyle: customEndpoint, requestChecksumCalculation: 'WHEN_REQUIRED' }),
  notFound: [],
};
