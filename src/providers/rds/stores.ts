// How instances and clusters are looked up, and what their statuses mean.
import {
  type DBCluster,
  type DBInstance,
  DescribeDBClustersCommand,
  DescribeDBClusterSnapshotsCommand,
  DescribeDBInstancesCommand,
  DescribeDBSnapshotsCommand,
  DescribeEventsCommand,
  type Filter,
  type SourceType,
} from '@aws-sdk/client-rds';
import type { Aws } from '../../aws/aws.ts';
import type { Batch } from '../../aws/batcher.ts';
import { rds } from '../../aws/services/rds.ts';
import { MINUTE } from '../../core/clock.ts';
import { DataStore, type Phase } from '../parts/data-store.ts';

export const INSTANCE_TAKES = 7 * MINUTE;
export const CLUSTER_TAKES = 2 * MINUTE;

/** Storage is optimized for hours, while the database serves. */
const WORKING = /^(available|storage-optimization|storage-initialization)$/;
const STUCK = /^(incompatible-|inaccessible-|insufficient-capacity$|restore-error$|stopped$|storage-full$)|failed$/;
const FAILED_CREATE = /^(incompatible-create|cloning-failed|migration-failed)$/;

function phaseOf(status = ''): Phase {
  if (status === 'deleting') return 'going';
  if (WORKING.test(status)) return 'working';
  return STUCK.test(status) ? 'stuck' : 'changing';
}

/** Whether AWS has changes in hand that it has not applied yet. */
export const hasPendingValues = ({ PendingModifiedValues = {} }: DBInstance | DBCluster) =>
  Object.values(PendingModifiedValues).some(holdsValue);

const holdsValue = (value: unknown): boolean =>
  typeof value === 'object' && value !== null ? Object.values(value).some(holdsValue) : value !== undefined;

const eventsOf = (SourceType: SourceType) => async (aws: Aws, SourceIdentifier: string) =>
  (await aws.send(rds, new DescribeEventsCommand({ SourceType, SourceIdentifier }))).Events;

export const describeInstances = (aws: Aws, Filters?: Filter[]) =>
  aws.all(
    rds,
    (Marker) => new DescribeDBInstancesCommand({ Filters, Marker }),
    (page) => [page.DBInstances, page.Marker],
  );

const INSTANCES: Batch<DBInstance> = {
  key: 'RDS instances',
  maxIds: 100,
  describe: (aws, Values) => describeInstances(aws, [{ Name: 'db-instance-id', Values }]),
  idOf: (live) => live.DBInstanceIdentifier,
};

export const instances = new DataStore<DBInstance>({
  noun: 'database',
  takes: INSTANCE_TAKES,
  describe: async (aws, id) => (await INSTANCES.describe(aws, [id]))[0],
  poll: (aws, id) => aws.lookUp(INSTANCES, id),
  statusOf: (live) => live.DBInstanceStatus,
  phaseOf(live) {
    const growing = live.DBInstanceStatus === 'storage-full' && live.PendingModifiedValues?.AllocatedStorage;
    return growing ? 'changing' : phaseOf(live.DBInstanceStatus);
  },
  // RDS gives an instance its address and its time of creation when it first starts.
  neverWorked: ({ DBInstanceStatus = '', InstanceCreateTime, Endpoint }) =>
    FAILED_CREATE.test(DBInstanceStatus) || (!InstanceCreateTime && !Endpoint?.Address),
  events: eventsOf('db-instance'),
  hasSnapshot: async (aws, DBSnapshotIdentifier) =>
    !!(await aws.sendIfExists(rds, new DescribeDBSnapshotsCommand({ DBSnapshotIdentifier })))?.DBSnapshots?.length,
});

export const describeClusters = (aws: Aws, Filters?: Filter[]) =>
  aws.all(
    rds,
    (Marker) => new DescribeDBClustersCommand({ Filters, Marker }),
    (page) => [page.DBClusters, page.Marker],
  );

const CLUSTERS: Batch<DBCluster> = {
  key: 'RDS clusters',
  maxIds: 100,
  describe: (aws, Values) => describeClusters(aws, [{ Name: 'db-cluster-id', Values }]),
  idOf: (live) => live.DBClusterIdentifier,
};

export const clusters = new DataStore<DBCluster>({
  noun: 'cluster',
  takes: CLUSTER_TAKES,
  describe: async (aws, id) => (await CLUSTERS.describe(aws, [id]))[0],
  poll: (aws, id) => aws.lookUp(CLUSTERS, id),
  statusOf: (live) => live.Status,
  phaseOf: (live) => phaseOf(live.Status),
  neverWorked: ({ Status = '' }) => FAILED_CREATE.test(Status),
  events: eventsOf('db-cluster'),
  async hasSnapshot(aws, DBClusterSnapshotIdentifier) {
    const found = await aws.sendIfExists(rds, new DescribeDBClusterSnapshotsCommand({ DBClusterSnapshotIdentifier }));
    return !!found?.DBClusterSnapshots?.length;
  },
});

/** The same API shows the databases of DocumentDB and Neptune. */
export const isOfRds = ({ Engine }: DBInstance | DBCluster) => Engine !== 'docdb' && Engine !== 'neptune';
