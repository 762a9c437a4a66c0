import type { Gaps } from '../gap.ts';

export const route53Gaps: Gaps[] = [];
