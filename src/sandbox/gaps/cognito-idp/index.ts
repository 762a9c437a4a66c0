import type { Gaps } from '../gap.ts';

export const cognitoIdpGaps: Gaps[] = [];
