import type { Gaps } from '../gap.ts';

export const serviceDiscoveryGaps: Gaps[] = [];
