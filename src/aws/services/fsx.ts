import { FSxClient } from '@aws-sdk/client-fsx';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const fsx: Service = {
  name: 'FSx',
  createClient: (settings) => new FSxClient(settings),
  notFound: ['FileSystemNotFound'],
  transient: [
    {
      operation: /^(Update|Delete)FileSystem$/,
      code: 'BadRequest',
      message: /in progress/i,
      cause: 'busy',
      waitingFor: 'a backup of the file system, or another change to it',
      lastsAtMost: 30 * MINUTE,
    },
  ],
  rateLimit: () => ({ pool: 'all', perSecond: 10, burst: 40 }),
};
