import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const secretsManager: Service = {
  name: 'Secrets Manager',
  createClient: (settings) => new SecretsManagerClient(settings),
  notFound: ['ResourceNotFoundException'],
  transient: [
    {
      operation: /^CreateSecret$/,
      code: 'InvalidRequestException',
      message: /scheduled for deletion/,
      cause: 'busy',
      waitingFor: 'Secrets Manager to release the name of a deleted secret',
      lastsAtMost: 2 * MINUTE,
    },
    { code: 'MalformedPolicyDocumentException', message: /unsupported principal/, cause: 'iam' },
    {
      operation: /^RotateSecret$/,
      code: 'AccessDeniedException',
      message: /cannot invoke the specified Lambda function/,
      cause: 'busy',
      waitingFor: 'permission to invoke the rotation function',
      lastsAtMost: MINUTE,
    },
    {
      operation: /^RotateSecret$/,
      code: 'InvalidRequestException',
      message: /previous rotation isn.t complete/,
      cause: 'busy',
      waitingFor: 'an earlier rotation to finish',
      lastsAtMost: 5 * MINUTE,
    },
  ],
  rateLimit({ operation, writes }) {
    if (writes) return { pool: 'write', perSecond: 50 };
    return operation === 'GetRandomPassword' ? { pool: operation, perSecond: 50 } : undefined;
  },
};
