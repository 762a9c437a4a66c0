import { RDS } from '@aws-sdk/client-rds';
import { ifExists, uniqueName } from '../../support/aws.js';
import { givenSurroundings, protectionSteps, reset, shared, SHARED_LIMITS } from '../rds-settings.js';
import { notMoved, step } from '../steps.js';

const observeInstance = async (sandbox, { id }) => {
  const live = (await ifExists(sandbox.client(RDS).describeDBInstances({ DBInstanceIdentifier: id })))?.DBInstances[0];
  return live && { ...live, isManaged: live.MasterUserSecret !== undefined };
};

const INSTANCE = {
  type: 'AWS::RDS::DBInstance',
  observe: observeInstance,
  withoutAttributes: [
    ...['', '.Address', '.Port', '.HostedZoneId'].map((part) => `ListenerEndpoint${part}`),
    ...['', '.CAIdentifier', '.ValidTill'].map((part) => `CertificateDetails${part}`),
    'IsStorageConfigUpgradeAvailable',
    'MasterUserSecret.SecretArn',
    'ReadReplicaDBClusterIdentifiers',
    'SecondaryAvailabilityZone',
  ],
};

const mysql = (given) => ({
  Engine: 'mysql',
  DBInstanceClass: 'db.t4g.micro',
  DBSubnetGroupName: given.subnets,
  MasterUsername: 'admin',
  MasterUserPassword: 'second-password',
  AllocatedStorage: '400',
});

const sources = [
  'DBSnapshotIdentifier',
  'DBClusterSnapshotIdentifier',
  'SourceDBInstanceIdentifier',
  'SourceDBClusterIdentifier',
  'SourceDBInstanceAutomatedBackupsArn',
  'SourceDbiResourceId',
  'RestoreTime',
  'UseLatestRestorableTime',
];

const instance = {
  ...INSTANCE,
  given: givenSurroundings,
  steps(given) {
    const { MasterUserPassword, ...rest } = mysql(given);
    const base = { ...rest, DBName: 'shop', StorageEncrypted: true, KmsKeyId: given.key1 };
    const version = (n) => {
      const { properties, live } = shared(n, given);
      const plain = {
        CACertificateIdentifier: n === 1 ? 'rds-ca-rsa2048-g1' : 'rds-ca-ecc384-g1',
        DBInstanceClass: n === 1 ? 'db.t4g.micro' : 'db.m7g.large',
        EngineVersion: `8.0.4${n}`,
        Iops: 12000 * n,
        MaxAllocatedStorage: 1000 * n,
        MultiAZ: n === 2,
        PubliclyAccessible: n === 2,
        StorageThroughput: 500 * n,
        StorageType: 'gp3',
      };
      const tuning = given[`tuning${n}`];
      return step(base, plain, {
        properties: {
          ...properties,
          AllocatedStorage: String(200 + 200 * n),
          DBParameterGroupName: tuning,
          EnablePerformanceInsights: true,
          OptionGroupName: tuning,
          PerformanceInsightsKMSKeyId: given[`key${n}`],
          Port: String(3310 + n),
          VPCSecurityGroups: [n === 1 ? given.group : given.otherGroup],
        },
        live: {
          ...live,
          AllocatedStorage: 200 + 200 * n,
          DBName: 'shop',
          DBParameterGroups: [{ DBParameterGroupName: tuning, ParameterApplyStatus: 'in-sync' }],
          Endpoint: { Port: 3310 + n },
          OptionGroupMemberships: [{ OptionGroupName: tuning }],
        },
      });
    };
    const plain = { ...base, MasterUserPassword, AllocatedStorage: '600' };
    const defaults = {
      ...reset(given),
      DBParameterGroups: [{ DBParameterGroupName: 'default.mysql8.0' }],
      EngineVersion: '8.0.42',
      MultiAZ: false,
      OptionGroupMemberships: [{ OptionGroupName: 'default:mysql-8-0' }],
    };
    return [version(1), version(2), step(plain, {}, { live: defaults, updateOnly: true }), ...protectionSteps(plain)];
  },
  replacement: (given) => ({ ...mysql(given), DBInstanceIdentifier: uniqueName('Orders') }),
  cannot: {
    ...SHARED_LIMITS,
    ...notMoved(sources, 'Cloud Control makes it; see databases.test.js'),
    ...notMoved(['AvailabilityZone'], 'another zone replaces it; see databases.test.js'),
    'remove Engine': 'an instance needs one',
    'remove DBInstanceClass': 'an instance needs one',
  },
};

const oracle = {
  ...INSTANCE,
  title: 'Oracle',
  given: givenSurroundings,
  steps(given) {
    const { AllocatedStorage, ...rest } = mysql(given);
    const fixed = {
      CharacterSetName: 'AL32UTF8',
      NcharCharacterSetName: 'UTF8',
      Timezone: 'UTC',
      AvailabilityZone: 'us-east-1b',
    };
    const base = { ...rest, ...fixed, Engine: 'oracle-se2', EngineVersion: '19.0.0' };
    const first = {
      LicenseModel: 'license-included',
      StorageType: 'gp2',
      EngineLifecycleSupport: 'open-source-rds-extended-support',
    };
    return [
      step(base, first, { properties: { AllocatedStorage, EnablePerformanceInsights: true }, live: fixed }),
      step(
        base,
        { Engine: 'oracle-se2-cdb', LicenseModel: 'bring-your-own-license', StorageType: 'gp3' },
        {
          properties: { EnablePerformanceInsights: false },
          live: { PerformanceInsightsEnabled: false },
          updateOnly: true,
        },
      ),
      step(
        base,
        { Engine: 'oracle-se2-cdb' },
        { live: { StorageType: 'gp3', AllocatedStorage: 400 }, updateOnly: true },
      ),
    ];
  },
};

const member = {
  ...INSTANCE,
  title: "a cluster's member",
  async given(sandbox) {
    const cluster = uniqueName('cluster');
    const credentials = { MasterUsername: 'admin', MasterUserPassword: 'first-password' };
    await sandbox.client(RDS).createDBCluster({ DBClusterIdentifier: cluster, Engine: 'aurora-mysql', ...credentials });
    return { cluster };
  },
  steps({ cluster }) {
    const base = { Engine: 'aurora-mysql', DBInstanceClass: 'db.serverless', DBClusterIdentifier: cluster };
    return [
      step(base, { PromotionTier: 0 }),
      step(base, { PromotionTier: 2 }),
      step(base, {}, { live: { PromotionTier: 1 } }),
    ];
  },
};

export const rows = [instance, oracle, member];
