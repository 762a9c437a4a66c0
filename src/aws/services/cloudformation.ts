import { CloudFormationClient } from '@aws-sdk/client-cloudformation';
import type { Service } from '../service.ts';

export const cloudFormation: Service = {
  name: 'CloudFormation',
  createClient: (settings) => new CloudFormationClient(settings),
  notFound: ['TypeNotFoundException'],
  rateLimit: ({ operation }) => ({ pool: operation, perSecond: 5 }),
};
