import { ElastiCacheClient } from '@aws-sdk/client-elasticache';
import { MINUTE } from '../../core/clock.ts';
import type { Service, TransientError } from '../service.ts';

// Providers wait for a cache to be idle before they write, so this covers only a status that lags.
const changing = (code: string): TransientError => ({
  operation: /^(Modify|Increase|Decrease|AddTags|RemoveTags|ListTags|Disassociate)/,
  code,
  cause: 'busy',
  waitingFor: 'another change to the cache',
  lastsAtMost: 10 * MINUTE,
});

export const elastiCache: Service = {
  name: 'ElastiCache',
  createClient: (settings) => new ElastiCacheClient(settings),
  notFound: [
    'CacheClusterNotFoundFault',
    'CacheSubnetGroupNotFoundFault',
    'ReplicationGroupNotFoundFault',
    'SnapshotNotFoundFault',
  ],
  transient: [
    changing('InvalidCacheClusterStateFault'),
    changing('InvalidReplicationGroupStateFault'),
    { code: 'CacheSubnetGroupInUse', cause: 'busy', waitingFor: 'its caches to let go of it', lastsAtMost: 2 * MINUTE },
    {
      // An account's first call makes the role.
      code: 'ServiceLinkedRoleNotFoundFault',
      cause: 'busy',
      waitingFor: "ElastiCache's service-linked role",
      lastsAtMost: MINUTE,
    },
  ],
};
