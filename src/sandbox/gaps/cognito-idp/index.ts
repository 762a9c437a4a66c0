import type { Gaps } from '../gap.ts';
import { clientGaps } from './clients.ts';
import { domainGaps } from './domains.ts';
import { poolGaps } from './pools.ts';

/** Where moto departs from Cognito's user pools. */
export const cognitoIdpGaps: Gaps[] = [domainGaps, poolGaps, clientGaps];
