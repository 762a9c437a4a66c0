import { RDSClient } from '@aws-sdk/client-rds';
import type { Service } from '../service.ts';

export const rds: Service = {
  name: 'RDS',
  createClient: (settings) => new RDSClient(settings),
  notFound: ['DBInstanceNotFoundFault', 'DBClusterNotFoundFault'],
};
