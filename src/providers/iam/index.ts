import { managedPolicy } from './managed-policy.ts';
import { policy } from './policy.ts';
import { role } from './role.ts';

export const providers = [role, policy, managedPolicy];
