import type { Gaps } from './gap.ts';

/** Where moto departs from API Gateway v2. */
export const apiGatewayV2Gaps: Gaps = () => ({});
