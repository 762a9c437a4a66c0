import type { Gaps } from '../gap.ts';

export const cognitoIdentityGaps: Gaps[] = [];
