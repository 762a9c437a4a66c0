import { KinesisClient } from '@aws-sdk/client-kinesis';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { MINUTE } from '../../core/clock.ts';
import { own } from '../../core/json.ts';
import type { Service } from '../service.ts';

/** Each operation has a quota of its own, in calls per second. */
const QUOTAS = { DescribeStreamSummary: 20, DescribeStreamConsumer: 20, UpdateShardCount: 10 };
const USUAL_QUOTA = 5;

export const kinesis: Service = {
  name: 'Kinesis',
  // The client's own handler speaks HTTP/2, which only reading records needs, and ignores proxies and CA bundles.
  createClient: (settings) =>
    new KinesisClient({ ...settings, requestHandler: new NodeHttpHandler(settings.requestHandler) }),
  notFound: ['ResourceNotFoundException'],
  transient: [
    {
      // The code also stands for the quota of shards, which does not pass.
      code: 'LimitExceededException',
      message: /rate exceeded|concurrent|simultaneous|CREATING/i,
      cause: 'busy',
      waitingFor: 'Kinesis to take more requests',
      lastsAtMost: 5 * MINUTE,
    },
    {
      operation: /^(AddTagsToStream|RemoveTagsFromStream|TagResource|UntagResource)$/,
      code: 'ResourceInUseException',
      cause: 'busy',
      waitingFor: 'another change to the stream',
      lastsAtMost: 10 * MINUTE,
    },
  ],
  rateLimit: ({ operation }) => ({ pool: operation, perSecond: own(QUOTAS, operation) ?? USUAL_QUOTA }),
};
