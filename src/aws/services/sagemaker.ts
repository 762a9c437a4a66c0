import { SageMakerClient } from '@aws-sdk/client-sagemaker';
import type { Service } from '../service.ts';

export const sageMaker: Service = {
  name: 'SageMaker',
  createClient: (settings) => new SageMakerClient(settings),
  // Endpoint configurations are the exception: only a ValidationException's text says that one is missing.
  notFound: ['ResourceNotFound'],
  transient: [{ code: 'ValidationException', message: /Could not (assume role|access model data)/, cause: 'iam' }],
  rateLimit: ({ operation, writes }) => ({ pool: operation, perSecond: writes ? 1 : 5, burst: 10 }),
};
