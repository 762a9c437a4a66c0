import { clientVpnGaps } from './client-vpn/index.ts';
import { computeGaps } from './compute/index.ts';
import { networkGaps } from './network.ts';

export const ec2Gaps = [clientVpnGaps, networkGaps, ...computeGaps];
