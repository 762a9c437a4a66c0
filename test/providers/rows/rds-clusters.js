import { RDS } from '@aws-sdk/client-rds';
import { ifExists, uniqueName } from '../../support/aws.js';
import { givenSurroundings, protectionSteps, reset, shared, SHARED_LIMITS } from '../rds-settings.js';
import { notMoved, step } from '../steps.js';

const CLUSTER = {
  type: 'AWS::RDS::DBCluster',
  given: givenSurroundings,
  async observe(sandbox, { id }) {
    const live = (await ifExists(sandbox.client(RDS).describeDBClusters({ DBClusterIdentifier: id })))?.DBClusters[0];
    return live && { ...live, isManaged: live.MasterUserSecret !== undefined };
  },
  withoutAttributes: ['MasterUserSecret.SecretArn', 'StorageEncryptionType', 'StorageThroughput'],
};

const aurora = (given) => ({ Engine: 'aurora-mysql', DBSubnetGroupName: given.subnets, MasterUsername: 'admin' });

const cluster = {
  ...CLUSTER,
  steps(given) {
    const fixed = { DatabaseName: 'shop', StorageEncrypted: true, KmsKeyId: given.key1, EngineMode: 'provisioned' };
    const base = { ...aurora(given), ...fixed, AvailabilityZones: ['us-east-1a', 'us-east-1b'] };
    const version = (n) => {
      const { properties, live } = shared(n, given);
      const plain = {
        BacktrackWindow: 3600 * n,
        EngineVersion: `8.0.mysql_aurora.3.0${7 + n}.0`,
        PerformanceInsightsEnabled: true,
        Port: 3310 + n,
        ServerlessV2ScalingConfiguration: { MinCapacity: n - 0.5, MaxCapacity: 4 * n },
        StorageType: n === 1 ? 'aurora' : 'aurora-iopt1',
      };
      return step(base, plain, {
        properties: {
          ...properties,
          DBClusterParameterGroupName: given[`tuning${n}`],
          EnableHttpEndpoint: n === 2,
          EnableLocalWriteForwarding: n === 2,
          PerformanceInsightsKmsKeyId: given[`key${n}`],
          VpcSecurityGroupIds: [n === 1 ? given.group : given.otherGroup],
        },
        live: {
          ...live,
          ...fixed,
          DBClusterParameterGroup: given[`tuning${n}`],
          HttpEndpointEnabled: n === 2,
          LocalWriteForwardingStatus: n === 2 ? 'enabled' : 'disabled',
        },
      });
    };
    const plain = { ...base, MasterUserPassword: 'second-password' };
    const defaults = {
      ...reset(given),
      BacktrackWindow: 0,
      DBClusterParameterGroup: 'default.aurora-mysql8.0',
      HttpEndpointEnabled: false,
      LocalWriteForwardingStatus: 'disabled',
      Port: 3312,
      StorageType: 'aurora',
    };
    return [version(1), version(2), step(plain, {}, { live: defaults, updateOnly: true }), ...protectionSteps(plain)];
  },
  replacement: (given) => ({
    ...aurora(given),
    MasterUserPassword: 'first-password',
    DBClusterIdentifier: uniqueName('Orders'),
  }),
  cannot: {
    ...SHARED_LIMITS,
    ...notMoved(['Engine', 'MasterUsername'], 'another one replaces it; see databases.test.js'),
  },
};

const multiAz = {
  ...CLUSTER,
  title: 'Multi-AZ',
  steps(given) {
    const base = { ...aurora(given), Engine: 'mysql', MasterUserPassword: 'first-password', PubliclyAccessible: true };
    const sized = (n) => ({
      AllocatedStorage: 100 * n,
      Iops: 1000 * n,
      StorageType: 'io1',
      DBClusterInstanceClass: `db.m${4 + n}d.large`,
    });
    return [
      step(base, {
        ...sized(1),
        PerformanceInsightsEnabled: true,
        EngineLifecycleSupport: 'open-source-rds-extended-support',
      }),
      step(base, { ...sized(2), PerformanceInsightsEnabled: false }),
      step(base, {}, { live: sized(2), updateOnly: true }),
    ];
  },
};

export const rows = [cluster, multiAz];
