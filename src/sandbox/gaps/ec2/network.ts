import type { HostedGaps } from '../gap.ts';

export const networkGaps: HostedGaps = () => ({});
