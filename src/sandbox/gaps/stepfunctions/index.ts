import type { Gaps } from '../gap.ts';
import { stateMachineGaps } from './machines.ts';

export const stepFunctionsGaps: Gaps[] = [stateMachineGaps];
