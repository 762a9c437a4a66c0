// What keeps a database's data safe: which edits replace it, and when it may go without a snapshot.
import { RDS } from '@aws-sdk/client-rds';
import { expect, test } from 'vitest';
import { NeedsReplacement } from '../../src/providers/failures.ts';
import { loadProviders } from '../../src/providers/registry.ts';
import { uniqueName } from '../support/aws.js';
import { dropConnection } from '../support/sandbox.js';
import { useSubjects } from './subject.js';

const { sandbox, subject, staging, editing, refusingOnce } = useSubjects();

const login = { MasterUsername: 'admin', MasterUserPassword: 'first-password' };
const node = { CacheNodeType: 'cache.t4g.micro' };
const BASES = {
  'RDS::DBInstance': { ...login, Engine: 'mysql', DBInstanceClass: 'db.t4g.micro', AllocatedStorage: '40' },
  'RDS::DBCluster': { ...login, Engine: 'aurora-mysql' },
  'ElastiCache::CacheCluster': { ...node, Engine: 'memcached', NumCacheNodes: 1 },
  'ElastiCache::ReplicationGroup': { ...node, ReplicationGroupDescription: 'x', TransitEncryptionEnabled: true },
};

/** A resource, and its provider's calls as the engine makes them. `existingId` takes one that the test has made. */
async function made(kind, more, existingId) {
  const [life, providers] = await Promise.all([subject(`AWS::${kind}`), loadProviders([`AWS::${kind}`])]);
  const provider = providers.get(`AWS::${kind}`);
  const properties = { ...BASES[kind], ...more };
  const resource = existingId
    ? { id: existingId, ref: existingId, attributes: {}, properties }
    : await life.make(properties);
  const [warnings, taken] = [[], []];
  const context = life.intend(resource.properties);
  const site = { ...context.site, warn: (message) => warnings.push(message) };
  const existing = { ...context, ...resource, site };
  return {
    id: resource.id,
    warnings,
    taken,
    read: () => life.read(resource),
    deploy: (edit, { had, updatePolicy = {} } = {}) =>
      provider.reconcile({
        ...existing,
        site: { ...site, updatePolicy },
        previous: { ...resource.properties, ...had },
        properties: { ...resource.properties, ...edit },
      }),
    setback: (attributes) => provider.setback({ ...existing, attributes }),
    remove: () =>
      provider.delete({ ...existing, finalSnapshot: { name: uniqueName('final'), taken: (id) => taken.push(id) } }),
  };
}

const writesSince = (from) => sandbox.calls.slice(from).flatMap(({ writes, operation }) => (writes ? operation : []));
const insights = (key) => ({ EnablePerformanceInsights: true, PerformanceInsightsKMSKeyId: key });

test.for([
  ['RDS::DBInstance', { Engine: 'postgres' }],
  ['RDS::DBInstance', { DBSnapshotIdentifier: 'nightly' }],
  ['RDS::DBInstance', { SourceDBInstanceIdentifier: 'primary' }],
  ['RDS::DBInstance', insights('second'), insights('first')],
  ['RDS::DBCluster', { Engine: 'aurora-postgresql' }],
  ['RDS::DBCluster', { MasterUsername: 'root' }],
  ['ElastiCache::CacheCluster', { PreferredAvailabilityZone: 'us-east-1c' }],
  ['ElastiCache::CacheCluster', { AZMode: 'single-az' }, { AZMode: 'cross-az', NumCacheNodes: 2 }],
  ['ElastiCache::ReplicationGroup', { AuthToken: 'first-token-of-16-chars' }],
  ['ElastiCache::ReplicationGroup', { NumNodeGroups: 3 }, { NumNodeGroups: 2 }],
])('%s needs a replacement for %o, and says so before any write', async ([kind, edit, first]) => {
  const store = await made(kind, first);
  const from = sandbox.calls.length;
  await expect(store.deploy({ ...edit, Tags: [{ Key: 'a', Value: 'b' }] })).rejects.toThrow(NeedsReplacement);
  expect(writesSince(from)).toEqual([]);
});

test('a replication group is resharded in place when its update policy says so', async () => {
  const group = await made('ElastiCache::ReplicationGroup', { NumNodeGroups: 2 });
  await group.deploy({ NumNodeGroups: 3 }, { updatePolicy: { UseOnlineResharding: true } });
  expect((await group.read()).properties.NumNodeGroups).toBe(3);
});

test('an instance keeps its data when it stops naming its snapshot, and its storage when asked for less', async () => {
  const db = await made('RDS::DBInstance');
  const from = sandbox.calls.length;
  await db.deploy({ AllocatedStorage: '20' }, { had: { DBSnapshotIdentifier: 'nightly' } });
  expect([writesSince(from), db.warnings]).toEqual([[], [expect.stringContaining('keeps 40 GiB')]]);
});

test('an instance that has worked is neither written off nor deleted without its snapshot', async () => {
  const db = await made('RDS::DBInstance');
  const broken = ({ DBInstances }) => (DBInstances[0].DBInstanceStatus = 'incompatible-network');
  editing('DescribeDBInstances', broken, broken);
  expect(await db.setback({})).toBeUndefined();
  refusingOnce('DeleteDBInstance', { code: 'InvalidDBInstanceState', message: 'no snapshot in this state' });
  await expect(db.remove()).rejects.toMatchObject({ problems: [{ code: 'no-final-snapshot' }] });
  expect([db.taken, await db.read()]).toMatchObject([[], { id: db.id }]);
});

test('a snapshot is reported although the answer to its delete was lost', async () => {
  const db = await made('RDS::DBInstance');
  staging('DeleteDBInstance', [(_, forward) => forward().then(dropConnection)]);
  await db.remove();
  const { DBSnapshots } = await sandbox.client(RDS).describeDBSnapshots({ DBInstanceIdentifier: db.id });
  expect(DBSnapshots.map((snapshot) => snapshot.DBSnapshotIdentifier)).toEqual(db.taken);
  expect(db.taken).toHaveLength(1);
});

test("a cluster's member goes with a warning, and Memcached stays", async () => {
  const cluster = await made('RDS::DBCluster');
  const member = await made('RDS::DBInstance', { Engine: 'aurora-mysql', DBClusterIdentifier: cluster.id });
  await member.remove();
  expect([member.warnings, await member.read()]).toEqual([[expect.stringContaining('its cluster')], undefined]);

  const cache = await made('ElastiCache::CacheCluster');
  await expect(cache.remove()).rejects.toThrow('Memcached has no snapshots');
  expect(await cache.read()).toBeDefined();
});

test('a replica that stops naming its source is promoted, and only then leaves a snapshot', async () => {
  const source = await made('RDS::DBInstance');
  const replicaOf = async () => {
    const DBInstanceIdentifier = uniqueName('replica');
    await sandbox
      .client(RDS)
      .createDBInstanceReadReplica({ DBInstanceIdentifier, SourceDBInstanceIdentifier: source.id });
    return made('RDS::DBInstance', {}, DBInstanceIdentifier);
  };
  const [replica, promoted] = [await replicaOf(), await replicaOf()];
  await promoted.deploy({}, { had: { SourceDBInstanceIdentifier: source.id } });
  await Promise.all([replica.remove(), promoted.remove()]);
  expect([replica.taken, replica.warnings]).toEqual([[], [expect.stringContaining('replicates')]]);
  expect([promoted.taken.length, promoted.warnings]).toEqual([1, []]);
});

test('a cluster leaves its global database before it is deleted', async () => {
  const [rds, global] = [sandbox.client(RDS), { GlobalClusterIdentifier: uniqueName('global') }];
  const DBClusterIdentifier = uniqueName('member');
  await rds.createGlobalCluster({ ...global, Engine: 'aurora-mysql' });
  await rds.createDBCluster({ ...global, ...BASES['RDS::DBCluster'], DBClusterIdentifier });
  const cluster = await made('RDS::DBCluster', global, DBClusterIdentifier);
  const from = sandbox.calls.length;
  await cluster.remove();
  expect([writesSince(from), cluster.taken.length]).toEqual([['RemoveFromGlobalCluster', 'DeleteDBCluster'], 1]);
});

test('a deletion that AWS calls off is an error', async () => {
  const cluster = await made('RDS::DBCluster');
  const { DBClusters } = await sandbox.client(RDS).describeDBClusters({ DBClusterIdentifier: cluster.id });
  const showing = (Status) => (output) => (output.DBClusters = [{ ...DBClusters[0], Status }]);
  editing('DescribeDBClusters', ...['available', 'deleting', 'available'].map(showing));
  await expect(cluster.remove()).rejects.toMatchObject({ problems: [{ code: 'deletion-called-off' }] });
});
