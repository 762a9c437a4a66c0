import { SFNClient } from '@aws-sdk/client-sfn';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const stepFunctions: Service = {
  name: 'Step Functions',
  createClient: (settings) => new SFNClient(settings),
  notFound: ['StateMachineDoesNotExist', 'ActivityDoesNotExist', 'ResourceNotFound'],
  transient: [
    {
      code: 'AccessDeniedException',
      message: /authorized to (assume the provided role|access the Log Destination|create managed-rule)/,
      cause: 'iam',
    },
    {
      operation: /^CreateStateMachine$/,
      code: 'StateMachineDeleting',
      cause: 'busy',
      waitingFor: 'the old state machine of that name to go',
      lastsAtMost: 10 * MINUTE,
    },
    {
      operation: /^UpdateStateMachine$/,
      code: 'ConflictException',
      cause: 'busy',
      waitingFor: 'another change to the state machine',
      lastsAtMost: MINUTE,
    },
  ],
  // Each operation has a large bucket that refills slowly.
  rateLimit: ({ operation }) => ({
    pool: operation,
    perSecond: operation === 'DescribeStateMachine' ? 20 : 1,
    burst: 100,
  }),
};
