import { SchedulerClient } from '@aws-sdk/client-scheduler';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const scheduler: Service = {
  name: 'EventBridge Scheduler',
  createClient: (settings) => new SchedulerClient(settings),
  notFound: ['ResourceNotFoundException'],
  transient: [
    { code: 'ValidationException', message: /must allow AWS EventBridge Scheduler to assume the role/, cause: 'iam' },
    {
      // From a create, this code means that the name is taken.
      operation: /^(?!Create)/,
      code: 'ConflictException',
      cause: 'busy',
      waitingFor: 'another change to the schedule or its group',
      lastsAtMost: MINUTE,
    },
  ],
  rateLimit: ({ operation }) => ({ pool: operation, perSecond: operation.endsWith('Schedule') ? 50 : 10 }),
};
