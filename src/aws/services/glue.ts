import { GlueClient } from '@aws-sdk/client-glue';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const glue: Service = {
  name: 'Glue',
  createClient: (settings) => new GlueClient(settings),
  notFound: ['EntityNotFoundException'],
  transient: [
    {
      // UpdateTable may name a version, which sending it again would not make current.
      operation: /^(?!UpdateTable$)/,
      code: 'ConcurrentModificationException',
      cause: 'busy',
      waitingFor: 'another change to the catalog',
      lastsAtMost: MINUTE,
    },
  ],
  rateLimit: ({ operation, writes }) => ({ pool: operation, perSecond: writes ? 10 : 20 }),
};
