import { CodeDeployClient } from '@aws-sdk/client-codedeploy';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const codeDeploy: Service = {
  name: 'CodeDeploy',
  createClient: (settings) => new CodeDeployClient(settings),
  notFound: [
    'ApplicationDoesNotExistException',
    'DeploymentGroupDoesNotExistException',
    'DeploymentDoesNotExistException',
  ],
  transient: [
    { code: 'InvalidRoleException', cause: 'iam' },
    {
      operation: /^CreateDeployment$/,
      code: 'DeploymentLimitExceededException',
      cause: 'busy',
      waitingFor: "the deployment group's active deployment to end",
      lastsAtMost: 5 * MINUTE,
    },
  ],
};
