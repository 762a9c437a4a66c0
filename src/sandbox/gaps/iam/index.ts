import { oidcGaps } from './oidc.ts';
import { policyGaps } from './policies.ts';
import { loginProfileGaps, userGaps } from './users.ts';

/** Where moto departs from IAM. */
export const iamGaps = [policyGaps, userGaps, loginProfileGaps, oidcGaps];
