import { S3Client } from '@aws-sdk/client-s3';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const s3: Service = {
  name: 'S3',
  // Only AWS's own hosts are sure to have a name for each bucket.
  createClient: (settings, customEndpoint) => new S3Client({ ...settings, forcePathStyle: customEndpoint }),
  notFound: ['NoSuchBucket', 'NoSuchKey', 'NotFound'],
  transient: [
    { code: 'MalformedPolicy', message: /Invalid principal in policy/, cause: 'iam' },
    { code: 'OperationAborted', cause: 'busy', waitingFor: 'another change to the bucket', lastsAtMost: 2 * MINUTE },
    {
      code: 'ConditionalRequestConflict',
      cause: 'busy',
      waitingFor: 'another write to the object',
      lastsAtMost: MINUTE,
    },
  ],
  locks: ({ input }) => (input.Key === undefined && typeof input.Bucket === 'string' ? input.Bucket : undefined),
};
