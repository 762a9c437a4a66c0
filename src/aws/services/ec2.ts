import { EC2Client } from '@aws-sdk/client-ec2';
import type { Service } from '../service.ts';

export const ec2: Service = {
  name: 'EC2',
  createClient: (settings) => new EC2Client(settings),
  notFound: [],
  rateLimit: ({ operation, writes }) =>
    writes ? { pool: operation, perSecond: 5, burst: 50 } : { pool: operation, perSecond: 20, burst: 100 },
};
