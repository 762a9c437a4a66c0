import { STSClient } from '@aws-sdk/client-sts';
import type { Service } from '../service.ts';

export const sts: Service = {
  name: 'STS',
  createClient: (settings) => new STSClient(settings),
  notFound: [],
};
