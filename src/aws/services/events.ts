import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const events: Service = {
  name: 'EventBridge',
  createClient: (settings) => new EventBridgeClient(settings),
  notFound: ['ResourceNotFoundException'],
  transient: [
    { code: 'ValidationException', message: /cannot be assumed by principal/, cause: 'iam' },
    { operation: /^PutPermission$/, code: 'ValidationException', message: /invalid principal/i, cause: 'iam' },
    {
      code: 'ConcurrentModificationException',
      cause: 'busy',
      waitingFor: 'another change to the rule or its bus',
      lastsAtMost: MINUTE,
    },
  ],
  rateLimit: ({ operation }) => ({ pool: operation, perSecond: 50 }),
};
