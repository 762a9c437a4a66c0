import { oidcGaps } from './oidc.ts';
import { policyGaps } from './policies.ts';
import { userGaps } from './users.ts';

/** Where moto departs from IAM. */
export const iamGaps = [policyGaps, userGaps, oidcGaps];
