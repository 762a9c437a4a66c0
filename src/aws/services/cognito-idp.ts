import { CognitoIdentityProviderClient } from '@aws-sdk/client-cognito-identity-provider';
import { MINUTE, SECOND } from '../../core/clock.ts';
import type { Service } from '../service.ts';

/** Quotas are by category: reads and writes, each of pools, of their clients, and of everything else in them. */
function subjectOf(operation: string) {
  if (operation.includes('UserPoolClient')) return 'client';
  return /UserPools?$/.test(operation) ? 'pool' : 'resource';
}

export const cognitoIdp: Service = {
  name: 'Cognito user pools',
  createClient: (settings) => new CognitoIdentityProviderClient(settings),
  notFound: ['ResourceNotFoundException'],
  transient: [
    { code: 'InvalidSmsRoleTrustRelationshipException', cause: 'iam' },
    { code: 'InvalidSmsRoleAccessPolicyException', cause: 'iam' },
    {
      code: 'ConcurrentModificationException',
      cause: 'busy',
      waitingFor: 'another change to the user pool',
      lastsAtMost: MINUTE,
    },
    // A client can name providers and scopes as plain text, so its template need not depend on them.
    {
      operation: /UserPoolClient$/,
      code: 'InvalidParameterException',
      message: /provider .* does not exist/,
      cause: 'busy',
      waitingFor: "the client's identity providers",
      lastsAtMost: 15 * SECOND,
    },
    {
      code: 'ScopeDoesNotExistException',
      cause: 'busy',
      waitingFor: "the resource servers of the client's scopes",
      lastsAtMost: 15 * SECOND,
    },
  ],
  rateLimit: ({ operation, writes }) => ({
    pool: `${subjectOf(operation)} ${writes ? 'update' : 'read'}`,
    perSecond: 15,
  }),
  locks({ input: { UserPoolId, ResourceArn } }) {
    if (typeof ResourceArn === 'string') return ResourceArn.split('/')[1];
    return typeof UserPoolId === 'string' ? UserPoolId : undefined;
  },
};
