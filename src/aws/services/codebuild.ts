import { CodeBuildClient } from '@aws-sdk/client-codebuild';
import type { Service } from '../service.ts';

export const codeBuild: Service = {
  name: 'CodeBuild',
  createClient: (settings) => new CodeBuildClient(settings),
  notFound: ['ResourceNotFoundException'],
  transient: [{ code: 'InvalidInputException', message: /not authorized to perform/i, cause: 'iam' }],
  checksRole: /^CreateProject$/,
  rateLimit: ({ operation, writes }) => ({ pool: operation, perSecond: writes ? 5 : 20 }),
};
