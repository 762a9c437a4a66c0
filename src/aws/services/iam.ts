import { IAMClient } from '@aws-sdk/client-iam';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const iam: Service = {
  name: 'IAM',
  global: true,
  createClient: (settings) => new IAMClient(settings),
  notFound: ['NoSuchEntityException'],
  transient: [
    { code: 'MalformedPolicyDocumentException', message: /Invalid principal in policy/, cause: 'iam' },
    {
      code: 'EntityTemporarilyUnmodifiableException',
      cause: 'busy',
      waitingFor: "IAM to finish with the user's password",
      lastsAtMost: 5 * MINUTE,
    },
    {
      code: 'ConcurrentModificationException',
      cause: 'busy',
      waitingFor: 'another change in IAM',
      lastsAtMost: MINUTE,
    },
  ],
  rateLimit: ({ writes }) => (writes ? { pool: 'write', perSecond: 10, burst: 20 } : { pool: 'read', perSecond: 20 }),
};
