import type { HostedGaps } from '../gap.ts';
import { forwardingGaps } from './forwarding.ts';
import { listenerGaps } from './listeners.ts';
import { balancerGaps } from './load-balancers.ts';
import { ruleGaps } from './rules.ts';
import { targetGroupGaps } from './target-groups.ts';

export const elbV2Gaps: HostedGaps[] = [forwardingGaps, balancerGaps, targetGroupGaps, listenerGaps, ruleGaps];
