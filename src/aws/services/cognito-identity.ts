import { CognitoIdentityClient } from '@aws-sdk/client-cognito-identity';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const cognitoIdentity: Service = {
  name: 'Cognito identity pools',
  createClient: (settings) => new CognitoIdentityClient(settings),
  notFound: ['ResourceNotFoundException'],
  transient: [
    {
      code: 'ConcurrentModificationException',
      cause: 'busy',
      waitingFor: 'another change to the identity pool',
      lastsAtMost: MINUTE,
    },
  ],
  // Of the operations that crowfly calls, only these have a published quota.
  rateLimit: ({ operation }) =>
    /^(Tag|Untag)Resource$/.test(operation) ? { pool: operation, perSecond: 5 } : undefined,
  locks: ({ input: { IdentityPoolId } }) => (typeof IdentityPoolId === 'string' ? IdentityPoolId : undefined),
};
