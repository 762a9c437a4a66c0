import type { Gaps } from '../gap.ts';
import { registryGaps } from './registry.ts';

export const cloudFormationGaps: Gaps[] = [registryGaps];
