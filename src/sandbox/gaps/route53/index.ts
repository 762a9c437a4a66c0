import type { HostedGaps } from '../gap.ts';
import { recordGaps } from './records.ts';
import { zoneGaps } from './zones.ts';

export const route53Gaps: HostedGaps[] = [recordGaps, zoneGaps];
