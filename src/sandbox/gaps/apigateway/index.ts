import type { Gaps } from '../gap.ts';

export const apiGatewayGaps: Gaps[] = [];
