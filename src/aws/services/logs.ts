import { CloudWatchLogsClient } from '@aws-sdk/client-cloudwatch-logs';
import { MINUTE, SECOND } from '../../core/clock.ts';
import { own } from '../../core/json.ts';
import type { Service } from '../service.ts';

/** Each operation has a quota of its own, in calls per second. */
const QUOTAS = {
  CreateLogGroup: 10,
  CreateLogStream: 50,
  DeleteLogGroup: 10,
  DeleteLogStream: 15,
  DescribeLogGroups: 10,
  DescribeLogStreams: 25,
  GetLogEvents: 10,
};
const USUAL_QUOTA = 5;

export const logs: Service = {
  name: 'CloudWatch Logs',
  createClient: (settings) => new CloudWatchLogsClient(settings),
  notFound: ['ResourceNotFoundException'],
  transient: [
    {
      code: 'OperationAbortedException',
      cause: 'busy',
      waitingFor: 'another change to the log group',
      lastsAtMost: MINUTE,
    },
    {
      operation: /^(CreateLogGroup|AssociateKmsKey)$/,
      code: 'AccessDeniedException',
      message: /KMS key does not exist or is not allowed/,
      cause: 'busy',
      waitingFor: "the key's policy to admit CloudWatch Logs",
      lastsAtMost: 30 * SECOND,
    },
    {
      // The test message needs a role's policy, a function's permission or a new stream to have spread.
      operation: /^PutSubscriptionFilter$/,
      code: 'InvalidParameterException',
      message: /Could not (deliver test message|execute the lambda function)/,
      cause: 'busy',
      waitingFor: 'the destination to admit CloudWatch Logs',
      lastsAtMost: MINUTE,
    },
  ],
  rateLimit: ({ operation }) => ({ pool: operation, perSecond: own(QUOTAS, operation) ?? USUAL_QUOTA }),
};
