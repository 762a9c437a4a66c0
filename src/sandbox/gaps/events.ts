import type { Gaps } from './gap.ts';

/** Where moto departs from EventBridge. */
export const eventsGaps: Gaps = () => ({});
