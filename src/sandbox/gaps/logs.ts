import type { Gaps } from './gap.ts';

/** Where moto departs from CloudWatch Logs. */
export const logsGaps: Gaps = () => ({});
