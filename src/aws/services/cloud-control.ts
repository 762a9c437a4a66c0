import { CloudControlClient } from '@aws-sdk/client-cloudcontrol';
import { HOUR } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const cloudControl: Service = {
  name: 'Cloud Control',
  createClient: (settings) => new CloudControlClient(settings),
  notFound: ['ResourceNotFoundException'],
  transient: [
    {
      code: 'ConcurrentOperationException',
      cause: 'busy',
      waitingFor: 'an earlier request on the resource',
      lastsAtMost: 2 * HOUR,
    },
  ],
  // No rate is published. Users have measured about 30 calls a second, with polls counted.
  rateLimit: () => ({ pool: 'all', perSecond: 20 }),
};
