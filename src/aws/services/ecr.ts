import { ECRClient } from '@aws-sdk/client-ecr';
import type { Service } from '../service.ts';

export const ecr: Service = {
  name: 'ECR',
  createClient: (settings) => new ECRClient(settings),
  notFound: ['RepositoryNotFoundException', 'ImageNotFoundException'],
};
