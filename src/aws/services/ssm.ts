import { SSMClient } from '@aws-sdk/client-ssm';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const ssm: Service = {
  name: 'SSM',
  createClient: (settings) => new SSMClient(settings),
  notFound: ['ParameterNotFound', 'ParameterVersionNotFound', 'InvalidResourceId'],
  transient: [
    { code: 'TooManyUpdates', cause: 'busy', waitingFor: 'another change to the parameter', lastsAtMost: MINUTE },
  ],
  rateLimit({ operation, writes }) {
    if (operation.startsWith('GetParameter')) return { pool: 'get', perSecond: 40 };
    return writes ? { pool: 'write', perSecond: 3, burst: 6 } : { pool: operation, perSecond: 3 };
  },
};
