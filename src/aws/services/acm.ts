import { ACMClient } from '@aws-sdk/client-acm';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const acm: Service = {
  name: 'ACM',
  createClient: (settings) => new ACMClient(settings),
  notFound: ['ResourceNotFoundException'],
  transient: [
    {
      // ACM learns only minutes later that a distribution or listener has gone.
      operation: /^DeleteCertificate$/,
      code: 'ResourceInUseException',
      cause: 'busy',
      waitingFor: 'whatever uses the certificate to let go of it',
      lastsAtMost: 20 * MINUTE,
    },
  ],
  rateLimit: ({ operation, writes }) => ({ pool: operation, perSecond: writes ? 5 : 8 }),
};
