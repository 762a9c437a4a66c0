import { FirehoseClient } from '@aws-sdk/client-firehose';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const firehose: Service = {
  name: 'Firehose',
  createClient: (settings) => new FirehoseClient(settings),
  notFound: ['ResourceNotFoundException'],
  transient: [
    {
      code: 'InvalidArgumentException',
      message: /unable to assume role|is not authorized to perform|Access was denied|permissions/i,
      cause: 'iam',
    },
    {
      operation: /^(Tag|Untag)DeliveryStream$/,
      code: 'ResourceInUseException',
      cause: 'busy',
      waitingFor: 'another change to the delivery stream',
      lastsAtMost: 10 * MINUTE,
    },
  ],
  rateLimit: ({ operation }) => ({ pool: operation, perSecond: 5 }),
};
