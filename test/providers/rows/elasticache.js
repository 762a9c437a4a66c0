import { ElastiCache } from '@aws-sdk/client-elasticache';
import { ACCOUNT, ifExists, tags, uniqueName } from '../../support/aws.js';
import { defaultGroupOf, givenNetwork } from '../../support/ec2.js';
import { step } from '../steps.js';

async function givenSurroundings(sandbox) {
  const caches = sandbox.client(ElastiCache);
  const network = await givenNetwork(sandbox);
  const [subnets, snapshot] = [uniqueName('subnets'), uniqueName('snapshot')];
  const SubnetIds = [network.subnetA, network.subnetB];
  await caches.createCacheSubnetGroup({
    CacheSubnetGroupName: subnets,
    CacheSubnetGroupDescription: 'test',
    SubnetIds,
  });
  await caches.createCacheCluster({ CacheClusterId: snapshot, Engine: 'redis', CacheNodeType: 'cache.t4g.micro' });
  await caches.deleteCacheCluster({ CacheClusterId: snapshot, FinalSnapshotIdentifier: snapshot });
  return { ...network, subnets, snapshot, defaultGroup: await defaultGroupOf(sandbox, network.vpc) };
}

const tagsOf = async (sandbox, { ARN }) =>
  (await sandbox.client(ElastiCache).listTagsForResource({ ResourceName: ARN })).TagList;

async function observeCluster(sandbox, CacheClusterId) {
  const found = await ifExists(
    sandbox.client(ElastiCache).describeCacheClusters({ CacheClusterId, ShowCacheNodeInfo: true }),
  );
  const live = found?.CacheClusters[0];
  const { TopicArn, TopicStatus } = live?.NotificationConfiguration ?? {};
  return (
    live && {
      ...live,
      CacheParameterGroupName: live.CacheParameterGroup.CacheParameterGroupName,
      NotificationTopicArn: TopicStatus === 'active' ? TopicArn : 'none',
      groups: live.SecurityGroups?.map(({ SecurityGroupId }) => SecurityGroupId),
      zones: live.CacheNodes?.map((node) => node.CustomerAvailabilityZone),
    }
  );
}

const shared = (n) => ({
  AutoMinorVersionUpgrade: n === 1,
  CacheNodeType: n === 1 ? 'cache.t4g.micro' : 'cache.m7g.large',
  CacheParameterGroupName: `tuning${n}`,
  EngineVersion: n === 1 ? '7.0' : '7.1',
  IpDiscovery: n === 1 ? 'ipv4' : 'ipv6',
  LogDeliveryConfigurations: [
    {
      LogType: n === 1 ? 'slow-log' : 'engine-log',
      LogFormat: 'json',
      DestinationType: 'cloudwatch-logs',
      DestinationDetails: { CloudWatchLogsDetails: { LogGroup: 'cache' } },
    },
  ],
  NotificationTopicArn: `arn:aws:sns:us-east-1:${ACCOUNT}:topic${n}`,
  PreferredMaintenanceWindow: `sun:1${n}:00-sun:1${n + 1}:00`,
  SnapshotRetentionLimit: n,
  SnapshotWindow: `0${n}:00-0${n + 1}:00`,
  Tags: tags(n === 1 ? { team: 'a', old: 'x' } : { team: 'b' }),
});

const reset = (given) => ({
  AutoMinorVersionUpgrade: true,
  CacheParameterGroupName: 'default.redis7',
  EngineVersion: '7.1',
  LogDeliveryConfigurations: [],
  NotificationTopicArn: 'none',
  SnapshotRetentionLimit: 0,
  Tags: [],
  groups: [given.defaultGroup],
});

const groupsIn = (n, given) => [n === 1 ? given.group : given.otherGroup];
const endpoints = (...names) => names.flatMap((name) => [name, `${name}.Address`, `${name}.Port`]);
const fromFile = { SnapshotArns: ['arn:aws:s3:::backups/cache.rdb'] };

const CLUSTER = {
  type: 'AWS::ElastiCache::CacheCluster',
  given: givenSurroundings,
  async observe(sandbox, { id }) {
    const live = await observeCluster(sandbox, id);
    return live && { ...live, Tags: await tagsOf(sandbox, live) };
  },
};

const redisNode = (given) => ({
  Engine: 'redis',
  NumCacheNodes: 1,
  CacheNodeType: 'cache.m7g.large',
  CacheSubnetGroupName: given.subnets,
});

const redis = {
  ...CLUSTER,
  title: 'Redis',
  withoutAttributes: endpoints('ConfigurationEndpoint'),
  steps(given) {
    const base = { ...redisNode(given), Port: 7000, NetworkType: 'dual_stack', SnapshotName: given.snapshot };
    const unread = ['SnapshotName'];
    const version = (n) =>
      step(base, shared(n), {
        properties: { VpcSecurityGroupIds: groupsIn(n, given), PreferredAvailabilityZone: 'us-east-1b' },
        live: { groups: groupsIn(n, given), zones: ['us-east-1b'] },
        unread,
      });
    return [version(1), version(2), step(base, {}, { live: reset(given), unread, updateOnly: true })];
  },
  replacement: (given) => ({ ...redisNode(given), ...fromFile, ClusterName: uniqueName('Named') }),
  cannot: { 'change PreferredAvailabilityZone': 'another zone replaces it; see databases.test.js' },
};

const memcached = {
  ...CLUSTER,
  title: 'Memcached',
  withoutAttributes: endpoints('RedisEndpoint'),
  steps(given) {
    const base = { ...redisNode(given), Engine: 'memcached', TransitEncryptionEnabled: true };
    const placed = (AZMode, ...letters) => {
      const zones = letters.map((letter) => `us-east-1${letter}`);
      return step(
        base,
        { NumCacheNodes: zones.length },
        { properties: { AZMode, PreferredAvailabilityZones: zones }, live: { zones } },
      );
    };
    return [
      placed('single-az', 'b'),
      placed('cross-az', 'b', 'a', 'b'),
      placed('single-az', 'b', 'b'),
      step(base, { NumCacheNodes: 1 }),
    ];
  },
};

const GROUP = {
  type: 'AWS::ElastiCache::ReplicationGroup',
  given: givenSurroundings,
  async observe(sandbox, { id }) {
    const found = await ifExists(sandbox.client(ElastiCache).describeReplicationGroups({ ReplicationGroupId: id }));
    const live = found?.ReplicationGroups[0];
    if (!live) return undefined;
    const shards = live.NodeGroups.map(({ NodeGroupId }) => NodeGroupId);
    const node = await observeCluster(sandbox, live.MemberClusters[0]);
    return { ...node, ...live, Tags: await tagsOf(sandbox, live), nodes: live.MemberClusters.length, shards };
  },
};

const groupBase = (given) => ({
  ReplicationGroupDescription: 'sessions',
  CacheSubnetGroupName: given.subnets,
  CacheNodeType: 'cache.t4g.micro',
});
const OF_ONE_SHARD = [
  ...endpoints('PrimaryEndPoint', 'ReaderEndPoint'),
  ...['', '.Addresses', '.AddressesList', '.Ports', '.PortsList'].map((part) => `ReadEndPoint${part}`),
];

const replicated = {
  ...GROUP,
  withoutAttributes: endpoints('ConfigurationEndPoint'),
  steps(given) {
    const { CacheNodeType: _, ...rest } = groupBase(given);
    const base = { ...rest, Port: 7000, NetworkType: 'dual_stack', SnapshotName: given.snapshot };
    const unread = ['SnapshotName'];
    const version = (n) =>
      step(base, shared(n), {
        properties: {
          AutomaticFailoverEnabled: n === 2,
          MultiAZEnabled: n === 2,
          NumCacheClusters: 2 * n - 1,
          ReplicationGroupDescription: `version ${n}`,
          SecurityGroupIds: groupsIn(n, given),
        },
        live: {
          groups: groupsIn(n, given),
          nodes: 2 * n - 1,
          MultiAZ: n === 2 ? 'enabled' : 'disabled',
          Description: `version ${n}`,
        },
        unread,
      });
    const live = { ...reset(given), nodes: 1, AutomaticFailover: 'disabled', MultiAZ: 'disabled' };
    return [version(1), version(2), step(base, {}, { live, unread, updateOnly: true })];
  },
  replacement: (given) => ({
    ...groupBase(given),
    ...fromFile,
    PreferredCacheClusterAZs: ['us-east-1a'],
    ReplicationGroupId: uniqueName('Named'),
  }),
};

const secured = {
  ...GROUP,
  title: 'with access control',
  withoutAttributes: endpoints('ConfigurationEndPoint'),
  steps(given) {
    const name = uniqueName('secured');
    const fixed = {
      ReplicationGroupId: name,
      AtRestEncryptionEnabled: true,
      KmsKeyId: 'alias/cache',
      DataTieringEnabled: true,
    };
    const base = { ...groupBase(given), ...fixed, NumCacheClusters: 2 };
    const encrypted = (TransitEncryptionMode) => ({ TransitEncryptionEnabled: true, TransitEncryptionMode });
    const token = (AuthToken) => ({ properties: { AuthToken }, live: { AuthTokenEnabled: true } });
    const valkey = { Engine: 'valkey', EngineVersion: '8.0' };
    return [
      step(
        base,
        { ...encrypted('required'), Engine: 'redis', SnapshottingClusterId: `${name}-001` },
        token('first-token-of-16-chars'),
      ),
      step(
        base,
        { ...encrypted('required'), ...valkey, SnapshottingClusterId: `${name}-002` },
        token('second-token-of-16-chars'),
      ),
      step(
        base,
        { ...encrypted('required'), UserGroupIds: ['one'], ClusterMode: 'disabled' },
        { live: { AuthTokenEnabled: false } },
      ),
      step(base, { ...encrypted('preferred'), UserGroupIds: ['two'], ClusterMode: 'compatible' }),
      step(
        base,
        { TransitEncryptionEnabled: false },
        { live: { UserGroupIds: [], Engine: 'valkey' }, updateOnly: true },
      ),
      step(base, {}, { live: { TransitEncryptionEnabled: false } }),
    ];
  },
};

const sharded = {
  ...GROUP,
  title: 'in cluster mode',
  withoutAttributes: OF_ONE_SHARD,
  steps(given) {
    const base = { ...groupBase(given), ClusterMode: 'enabled', ReplicasPerNodeGroup: 1 };
    const laidOut = (...shards) =>
      step(
        base,
        {},
        {
          properties: {
            NumNodeGroups: shards.length,
            NodeGroupConfiguration: shards.map((NodeGroupId) => ({ NodeGroupId })),
          },
          live: { shards, nodes: 2 * shards.length },
          unread: ['NodeGroupConfiguration'],
        },
      );
    return [
      laidOut('0001', '0002'),
      laidOut('0001', '0002', '0003'),
      laidOut('0001', '0003'),
      step(base, {}, { live: { shards: ['0001'] } }),
    ];
  },
};

const subnetGroup = {
  type: 'AWS::ElastiCache::SubnetGroup',
  given: givenNetwork,
  steps: ({ subnetA, subnetB }) => [
    step({}, { Description: 'one', SubnetIds: [subnetA], Tags: tags({ team: 'a' }) }),
    step({}, { Description: 'two', SubnetIds: [subnetB], Tags: tags({ team: 'b' }) }),
    step({}, { Description: 'two', SubnetIds: [subnetB] }, { live: { Tags: [] } }),
  ],
  replacement: ({ subnetA }) => ({
    CacheSubnetGroupName: uniqueName('Named'),
    Description: 'one',
    SubnetIds: [subnetA],
  }),
  async observe(sandbox, { id }) {
    const found = await ifExists(sandbox.client(ElastiCache).describeCacheSubnetGroups({ CacheSubnetGroupName: id }));
    const live = found?.CacheSubnetGroups[0];
    if (!live) return undefined;
    const SubnetIds = live.Subnets.map((subnet) => subnet.SubnetIdentifier);
    return { Description: live.CacheSubnetGroupDescription, SubnetIds, Tags: await tagsOf(sandbox, live) };
  },
};

export const rows = [redis, memcached, replicated, secured, sharded, subnetGroup];
