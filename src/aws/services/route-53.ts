import { Route53Client } from '@aws-sdk/client-route-53';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

const ANOTHER_CHANGE = { cause: 'busy', waitingFor: 'another change to the hosted zone' } as const;

export const route53: Service = {
  name: 'Route 53',
  global: true,
  createClient: (settings) => new Route53Client(settings),
  notFound: ['NoSuchHostedZone', 'NoSuchChange', 'NoSuchQueryLoggingConfig'],
  transient: [
    { code: 'PriorRequestNotComplete', ...ANOTHER_CHANGE, lastsAtMost: 5 * MINUTE },
    { code: 'ConcurrentModification', ...ANOTHER_CHANGE, lastsAtMost: 5 * MINUTE },
    { code: 'InvalidInput', message: /disabled for mutation/, ...ANOTHER_CHANGE, lastsAtMost: 15 * MINUTE },
    {
      code: 'InsufficientCloudWatchLogsResourcePolicy',
      cause: 'busy',
      waitingFor: "the log group's resource policy",
      lastsAtMost: MINUTE,
    },
  ],
  // The account has 10 calls a second, in bursts of 50. Polls get a share, so that they cannot crowd out the writes.
  rateLimit: ({ operation }) =>
    operation === 'GetChange' ? { pool: 'polls', perSecond: 2, burst: 5 } : { pool: 'all', perSecond: 8, burst: 45 },
  locks: ({ input: { HostedZoneId } }) => (typeof HostedZoneId === 'string' ? HostedZoneId : undefined),
};
