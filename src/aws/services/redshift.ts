import { RedshiftClient } from '@aws-sdk/client-redshift';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const redshift: Service = {
  name: 'Redshift',
  createClient: (settings) => new RedshiftClient(settings),
  notFound: ['ClusterNotFoundFault', 'ClusterSnapshotNotFoundFault'],
  transient: [
    {
      code: 'InvalidClusterStateFault',
      cause: 'busy',
      waitingFor: 'another operation on the cluster',
      lastsAtMost: 10 * MINUTE,
    },
  ],
};
