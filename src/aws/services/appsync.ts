import { AppSyncClient } from '@aws-sdk/client-appsync';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const appSync: Service = {
  name: 'AppSync',
  createClient: (settings) => new AppSyncClient(settings),
  notFound: ['NotFoundException'],
  transient: [
    {
      code: 'ConcurrentModificationException',
      cause: 'busy',
      waitingFor: 'another change to the API',
      lastsAtMost: 5 * MINUTE,
    },
  ],
  rateLimit: () => ({ pool: 'all', perSecond: 10, burst: 20 }),
  locks: ({ input: { apiId } }) => (typeof apiId === 'string' ? apiId : undefined),
};
