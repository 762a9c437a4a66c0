import { SNSClient } from '@aws-sdk/client-sns';
import { MINUTE } from '../../core/clock.ts';
import { own } from '../../core/json.ts';
import type { Service } from '../service.ts';

/** The quotas that are the same in every region, in calls per second. The others are higher in large regions. */
const QUOTAS = {
  ListSubscriptions: 30,
  ListSubscriptionsByTopic: 30,
  ListTagsForResource: 10,
  ListTopics: 30,
  Subscribe: 100,
  TagResource: 10,
  Unsubscribe: 100,
  UntagResource: 10,
};

export const sns: Service = {
  name: 'SNS',
  createClient: (settings) => new SNSClient(settings),
  notFound: ['NotFoundException', 'ResourceNotFoundException'],
  transient: [
    { code: 'InvalidParameterException', message: /PrincipalNotFound|is not a valid role to allow SNS/, cause: 'iam' },
    {
      code: 'ConcurrentAccessException',
      cause: 'busy',
      waitingFor: "another change to the topic's tags",
      lastsAtMost: MINUTE,
    },
    {
      code: 'StaleTagException',
      cause: 'busy',
      waitingFor: 'SNS to forget a deleted topic of the same name',
      lastsAtMost: MINUTE,
    },
  ],
  rateLimit({ operation }) {
    const perSecond = own(QUOTAS, operation);
    return perSecond === undefined ? undefined : { pool: operation, perSecond };
  },
};
