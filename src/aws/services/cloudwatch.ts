import { CloudWatchClient } from '@aws-sdk/client-cloudwatch';
import { MINUTE } from '../../core/clock.ts';
import { own } from '../../core/json.ts';
import type { Service, TransientError } from '../service.ts';

/** Each operation has a quota of its own, in calls per second. */
const QUOTAS = { PutMetricAlarm: 3, PutCompositeAlarm: 3, DeleteAlarms: 3, DescribeAlarms: 9 };
const USUAL_QUOTA = 10;

/** A rule may name alarms as plain text, so that nothing in the template puts the two in order. */
const outOfOrder = (code: string): TransientError[] => [
  {
    operation: /^PutCompositeAlarm$/,
    code,
    message: /do(es)? not exist/,
    cause: 'busy',
    waitingFor: 'the alarms that the rule names',
    lastsAtMost: MINUTE,
  },
  {
    operation: /^DeleteAlarms$/,
    code,
    message: /composite alarm.* depending on it/,
    cause: 'busy',
    waitingFor: 'the composite alarms that name it to go',
    lastsAtMost: MINUTE,
  },
];

// Errors have one name in CloudWatch's JSON protocol and another in its query protocol, and the SDK may give either.
export const cloudWatch: Service = {
  name: 'CloudWatch',
  createClient: (settings) => new CloudWatchClient(settings),
  notFound: ['ResourceNotFound', 'ResourceNotFoundException', 'DashboardNotFoundError'],
  transient: ['ValidationError', 'ValidationException'].flatMap(outOfOrder),
  rateLimit: ({ operation }) => ({ pool: operation, perSecond: own(QUOTAS, operation) ?? USUAL_QUOTA }),
};
