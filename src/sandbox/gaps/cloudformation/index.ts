import type { HostedGaps } from '../gap.ts';
import { changeSetGaps } from './change-sets.ts';
import { registryGaps } from './registry.ts';

export const cloudFormationGaps: HostedGaps[] = [changeSetGaps, registryGaps];
