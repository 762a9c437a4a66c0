import type { HostedGaps } from '../gap.ts';
import { executionGaps } from './executions.ts';
import { stateMachineGaps } from './machines.ts';

export const stepFunctionsGaps: HostedGaps[] = [executionGaps, stateMachineGaps];
