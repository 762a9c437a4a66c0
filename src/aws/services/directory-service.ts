import { DirectoryServiceClient } from '@aws-sdk/client-directory-service';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const directoryService: Service = {
  name: 'Directory Service',
  createClient: (settings) => new DirectoryServiceClient(settings),
  notFound: ['EntityDoesNotExistException'],
  transient: [
    {
      // A file system or database lets go of its directory some time after its own deletion.
      operation: /^DeleteDirectory$/,
      code: 'ClientException',
      message: /authorized applications/,
      cause: 'busy',
      waitingFor: 'applications to leave the directory',
      lastsAtMost: 5 * MINUTE,
    },
  ],
  rateLimit: () => ({ pool: 'all', perSecond: 10, burst: 40 }),
};
