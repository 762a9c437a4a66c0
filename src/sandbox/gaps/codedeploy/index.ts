import type { HostedGaps } from '../gap.ts';
import { lambdaDeploymentGaps } from './lambda-deployments.ts';

export const codeDeployGaps: HostedGaps[] = [lambdaDeploymentGaps];
