import type { Gaps } from './gap.ts';

/** Where moto departs from DynamoDB. */
export const dynamodbGaps: Gaps = () => ({});
