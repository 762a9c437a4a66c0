import type { CreateQueueRequest, CreateQueueResult } from '@aws-sdk/client-sqs';
import { oneAtATime, unlessRefused, type GapCall, type Gaps } from './gap.ts';

/** Where moto departs from SQS. */
export const sqsGaps: Gaps = () => {
  const inTurn = oneAtATime();
  return {
    // Creating a queue that exists returns its URL and leaves its tags alone.
    CreateQueue: ({ input, region, forward, moto }: GapCall<CreateQueueRequest, CreateQueueResult>) =>
      inTurn(`${region}/${input.QueueName}`, async () => {
        const lookup = moto('GetQueueUrl', { QueueName: input.QueueName });
        const existing = await unlessRefused(lookup, 'QueueDoesNotExist', 'AWS.SimpleQueueService.NonExistentQueue');
        return forward(existing ? { ...input, tags: undefined } : input);
      }),
  };
};
