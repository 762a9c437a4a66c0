import { SQSClient } from '@aws-sdk/client-sqs';
import { SECOND } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const sqs: Service = {
  name: 'SQS',
  createClient: (settings) => new SQSClient({ ...settings, useQueueUrlAsEndpoint: false }),
  notFound: ['QueueDoesNotExist'],
  transient: [
    { code: 'InvalidAttributeValue', message: /Invalid value for the parameter Policy/, cause: 'iam' },
    { operation: /^SetQueueAttributes$/, code: 'InternalFailure', cause: 'iam' },
    {
      code: 'QueueDeletedRecently',
      cause: 'busy',
      waitingFor: 'SQS to release the name, a minute after its last queue was deleted',
      lastsAtMost: 90 * SECOND,
    },
    {
      code: 'InvalidParameterValue',
      message: /Dead letter target does not exist/,
      cause: 'busy',
      waitingFor: 'SQS to show the dead-letter queue',
      lastsAtMost: 5 * SECOND,
    },
  ],
};
