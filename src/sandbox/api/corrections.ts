import type { Traits } from './shape.ts';

/** For a list that AWS extends every few months, so that an older botocore does not refuse its newest entries. */
const OPEN_LIST = { enum: undefined };

/** Shapes, by service, of which botocore's model is stricter than the service. */
export const CORRECTIONS: Readonly<Record<string, Readonly<Record<string, Traits>>>> = {
  ec2: { InstanceType: OPEN_LIST, ResourceType: OPEN_LIST },
  lambda: { Runtime: { ...OPEN_LIST, pattern: '(nodejs|python|java|dotnet|ruby|go|provided)[a-z0-9.]*' } },
  route53: { CloudWatchRegion: OPEN_LIST, ResourceRecordSetRegion: OPEN_LIST, VPCRegion: OPEN_LIST },
  // S3 stores an Expires header whatever it holds.
  s3: {
    BucketCannedACL: {
      enum: [
        'private',
        'public-read',
        'public-read-write',
        'authenticated-read',
        'aws-exec-read',
        'bucket-owner-read',
        'bucket-owner-full-control',
        'log-delivery-write',
      ],
    },
    BucketLocationConstraint: OPEN_LIST,
    Expires: { type: 'string' },
  },
};
