import { ECRClient } from '@aws-sdk/client-ecr';
import type { Service } from '../service.ts';

export const ecr: Service = {
  name: 'ECR',
  createClient: (settings) => new ECRClient(settings),
  notFound: [
    'RepositoryNotFoundException',
    'ImageNotFoundException',
    'LifecyclePolicyNotFoundException',
    'RepositoryPolicyNotFoundException',
  ],
  transient: [
    {
      operation: /^SetRepositoryPolicy$/,
      code: 'InvalidParameterException',
      message: /Invalid repository policy provided|Principal not found/,
      cause: 'iam',
    },
  ],
};
