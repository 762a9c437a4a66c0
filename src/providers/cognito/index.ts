import { identityPoolRoleAttachment } from './identity-pool-role-attachment.ts';
import { identityPool } from './identity-pool.ts';
import { userPoolClient } from './user-pool-client.ts';
import { userPoolDomain } from './user-pool-domain.ts';
import { userPoolGroup } from './user-pool-group.ts';
import { userPoolIdentityProvider } from './user-pool-identity-provider.ts';
import { userPoolResourceServer } from './user-pool-resource-server.ts';
import { userPool } from './user-pool.ts';

export const providers = [
  identityPool,
  identityPoolRoleAttachment,
  userPool,
  userPoolClient,
  userPoolDomain,
  userPoolGroup,
  userPoolIdentityProvider,
  userPoolResourceServer,
];
