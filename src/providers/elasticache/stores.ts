// How clusters and replication groups are looked up, and what their statuses mean. No call describes several by name.
import {
  type CacheCluster,
  DescribeCacheClustersCommand,
  DescribeEventsCommand,
  DescribeReplicationGroupsCommand,
  DescribeSnapshotsCommand,
  type ReplicationGroup,
  type SourceType,
} from '@aws-sdk/client-elasticache';
import type { Aws } from '../../aws/aws.ts';
import { elastiCache } from '../../aws/services/elasticache.ts';
import { MINUTE } from '../../core/clock.ts';
import { DataStore, type Phase } from '../parts/data-store.ts';

export const CLUSTER_TAKES = 5 * MINUTE;
export const GROUP_TAKES = 7 * MINUTE;

const FAILED_CREATE = /^(create|restore)-failed$/;

function phaseOf(status = ''): Phase {
  if (status === 'available') return 'working';
  if (status === 'deleting' || status === 'deleted') return 'going';
  return /^incompatible-|failed$/.test(status) ? 'stuck' : 'changing';
}

/** ElastiCache lists the newest first. */
const eventsOf = (SourceType: SourceType) => async (aws: Aws, SourceIdentifier: string) =>
  (await aws.send(elastiCache, new DescribeEventsCommand({ SourceType, SourceIdentifier }))).Events?.toReversed();

const hasSnapshot = async (aws: Aws, SnapshotName: string) =>
  !!(await aws.sendIfExists(elastiCache, new DescribeSnapshotsCommand({ SnapshotName })))?.Snapshots?.length;

export const describeClusters = (aws: Aws, CacheClusterId?: string) =>
  aws.all(
    elastiCache,
    (Marker) => new DescribeCacheClustersCommand({ CacheClusterId, ShowCacheNodeInfo: true, Marker }),
    (page) => [page.CacheClusters, page.Marker],
  );

export const clusters = new DataStore<CacheCluster>({
  noun: 'cache',
  takes: CLUSTER_TAKES,
  describe: async (aws, id) => (await describeClusters(aws, id))[0],
  statusOf: (live) => live.CacheClusterStatus,
  phaseOf: (live) => phaseOf(live.CacheClusterStatus),
  // A cluster gets its time of creation when it first starts.
  neverWorked: (live) => FAILED_CREATE.test(live.CacheClusterStatus ?? '') || !live.CacheClusterCreateTime,
  events: eventsOf('cache-cluster'),
  hasSnapshot,
});

export const describeGroups = (aws: Aws, ReplicationGroupId?: string) =>
  aws.all(
    elastiCache,
    (Marker) => new DescribeReplicationGroupsCommand({ ReplicationGroupId, Marker }),
    (page) => [page.ReplicationGroups, page.Marker],
  );

export const groups = new DataStore<ReplicationGroup>({
  noun: 'replication group',
  takes: GROUP_TAKES,
  describe: async (aws, id) => (await describeGroups(aws, id))[0],
  statusOf: (live) => live.Status,
  phaseOf: (live) => phaseOf(live.Status),
  neverWorked: (live) => FAILED_CREATE.test(live.Status ?? ''),
  events: eventsOf('replication-group'),
  hasSnapshot,
});
