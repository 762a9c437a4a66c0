import { KMSClient } from '@aws-sdk/client-kms';
import { SECOND } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const kms: Service = {
  name: 'KMS',
  createClient: (settings) => new KMSClient(settings),
  notFound: ['NotFoundException'],
  transient: [
    { code: 'MalformedPolicyDocumentException', message: /invalid principals/, cause: 'iam' },
    {
      operation: /KeyRotation$/,
      code: 'DisabledException',
      cause: 'busy',
      waitingFor: 'KMS to show that the key is enabled',
      lastsAtMost: 15 * SECOND,
    },
  ],
  // Each operation has a quota of its own. These are the lowest among those that crowfly calls.
  rateLimit: ({ operation, writes }) => ({ pool: operation, perSecond: writes ? 5 : 100 }),
};
