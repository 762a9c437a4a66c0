import { CodeCommitClient } from '@aws-sdk/client-codecommit';
import type { Service } from '../service.ts';

export const codeCommit: Service = {
  name: 'CodeCommit',
  createClient: (settings) => new CodeCommitClient(settings),
  notFound: ['RepositoryDoesNotExistException'],
  rateLimit: ({ operation, writes }) => ({ pool: operation, perSecond: writes ? 5 : 20 }),
};
