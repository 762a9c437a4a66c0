import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { HOUR, MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

const TAG_WRITES = /^(Tag|Untag)Resource$/;

export const dynamodb: Service = {
  name: 'DynamoDB',
  createClient: (settings) => new DynamoDBClient(settings),
  notFound: ['ResourceNotFoundException', 'TableNotFoundException', 'PolicyNotFoundException'],
  transient: [
    { code: 'ValidationException', message: /Invalid principal in policy/, cause: 'iam' },
    {
      // From CreateTable, this code means that the name is taken.
      operation: /^(?!CreateTable$)/,
      code: 'ResourceInUseException',
      cause: 'busy',
      waitingFor: 'another change to the table',
      lastsAtMost: 12 * HOUR,
    },
    {
      code: 'LimitExceededException',
      message: /simultaneously/,
      cause: 'busy',
      waitingFor: 'other tables and indexes to finish changing',
      lastsAtMost: HOUR,
    },
    {
      operation: TAG_WRITES,
      code: 'LimitExceededException',
      cause: 'busy',
      waitingFor: 'another change to the tags',
      lastsAtMost: MINUTE,
    },
    {
      code: 'ContinuousBackupsUnavailableException',
      cause: 'busy',
      waitingFor: 'DynamoDB to set up backups for the new table',
      lastsAtMost: 20 * MINUTE,
    },
  ],
  rateLimit({ operation }) {
    if (TAG_WRITES.test(operation)) return { pool: 'tag', perSecond: 5 };
    return operation === 'ListTagsOfResource' ? { pool: operation, perSecond: 10 } : undefined;
  },
};
