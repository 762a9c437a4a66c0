import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import type { Service } from '../service.ts';

export const secretsManager: Service = {
  name: 'Secrets Manager',
  createClient: (settings) => new SecretsManagerClient(settings),
  notFound: ['ResourceNotFoundException'],
  rateLimit: ({ writes }) => (writes ? { pool: 'write', perSecond: 50 } : undefined),
};
