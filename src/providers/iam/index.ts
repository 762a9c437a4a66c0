import { accessKey } from './access-key.ts';
import { group } from './group.ts';
import { instanceProfile } from './instance-profile.ts';
import { managedPolicy } from './managed-policy.ts';
import { oidcProvider } from './oidc-provider.ts';
import { policy } from './policy.ts';
import { principalPolicies } from './principal-policy.ts';
import { role } from './role.ts';
import { serviceLinkedRole } from './service-linked-role.ts';
import { userToGroupAddition } from './user-to-group-addition.ts';
import { user } from './user.ts';

export const providers = [
  role,
  policy,
  managedPolicy,
  ...principalPolicies,
  user,
  group,
  userToGroupAddition,
  accessKey,
  instanceProfile,
  oidcProvider,
  serviceLinkedRole,
];
