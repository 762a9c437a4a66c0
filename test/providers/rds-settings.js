// What the rows of RDS's instances and clusters share.
import { KMS } from '@aws-sdk/client-kms';
import { RDS } from '@aws-sdk/client-rds';
import { ACCOUNT, tags, uniqueName } from '../support/aws.js';
import { defaultGroupOf, givenNetwork } from '../support/ec2.js';
import { step } from './steps.js';

const role = (name) => `arn:aws:iam::${ACCOUNT}:role/${name}`;
const groupIds = (...ids) => ids.map((VpcSecurityGroupId) => ({ VpcSecurityGroupId }));

export async function givenSurroundings(sandbox) {
  const rds = sandbox.client(RDS);
  const network = await givenNetwork(sandbox);
  const given = {
    ...network,
    defaultGroup: await defaultGroupOf(sandbox, network.vpc),
    subnets: uniqueName('subnets'),
  };
  await rds.createDBSubnetGroup({
    DBSubnetGroupName: given.subnets,
    DBSubnetGroupDescription: 'test',
    SubnetIds: [network.subnetA, network.subnetB],
  });
  for (const n of [1, 2]) {
    const name = (given[`tuning${n}`] = uniqueName('tuning'));
    const group = { DBParameterGroupFamily: 'mysql8.0', Description: name };
    await rds.createDBParameterGroup({ ...group, DBParameterGroupName: name });
    await rds.createDBClusterParameterGroup({ ...group, DBClusterParameterGroupName: name });
    await rds.createOptionGroup({
      OptionGroupName: name,
      EngineName: 'mysql',
      MajorEngineVersion: '8.0',
      OptionGroupDescription: name,
    });
    given[`key${n}`] = (await sandbox.client(KMS).createKey({})).KeyMetadata.Arn;
  }
  return given;
}

/** The settings that instances and clusters share, in two versions, and what AWS then shows. */
export function shared(n, given) {
  const first = n === 1;
  const plain = {
    AutoMinorVersionUpgrade: first,
    BackupRetentionPeriod: 2 + n,
    CopyTagsToSnapshot: !first,
    DatabaseInsightsMode: first ? 'standard' : 'advanced',
    MonitoringInterval: 30 * n,
    MonitoringRoleArn: role(`monitor${n}`),
    NetworkType: first ? 'IPV4' : 'DUAL',
    PerformanceInsightsRetentionPeriod: first ? 7 : 465,
    PreferredBackupWindow: `0${n}:00-0${n}:30`,
    PreferredMaintenanceWindow: `sun:1${n}:00-sun:1${n}:30`,
    AssociatedRoles: [{ RoleArn: role(`import${n}`), FeatureName: 's3Import' }],
  };
  const logs = first ? ['error', 'general'] : ['error', 'slowquery'];
  const Tags = tags(first ? { team: 'a', old: 'x' } : { team: 'b' });
  return {
    properties: {
      ...plain,
      EnableCloudwatchLogsExports: logs,
      EnableIAMDatabaseAuthentication: !first,
      ManageMasterUserPassword: !first,
      ...(first ? { MasterUserPassword: 'first-password' } : { MasterUserSecret: { KmsKeyId: given.key1 } }),
      Tags,
    },
    live: {
      ...plain,
      EnabledCloudwatchLogsExports: logs,
      IAMDatabaseAuthenticationEnabled: !first,
      PerformanceInsightsEnabled: true,
      PerformanceInsightsKMSKeyId: given[`key${n}`],
      VpcSecurityGroups: groupIds(first ? given.group : given.otherGroup),
      TagList: Tags,
      isManaged: !first,
    },
  };
}

export const reset = (given) => ({
  AssociatedRoles: [],
  AutoMinorVersionUpgrade: true,
  BackupRetentionPeriod: 1,
  CopyTagsToSnapshot: false,
  DatabaseInsightsMode: 'standard',
  EnabledCloudwatchLogsExports: [],
  IAMDatabaseAuthenticationEnabled: false,
  MonitoringInterval: 0,
  NetworkType: 'IPV4',
  PerformanceInsightsEnabled: false,
  // No reset is safe for these.
  PreferredBackupWindow: '02:00-02:30',
  VpcSecurityGroups: groupIds(given.defaultGroup),
  TagList: [],
  isManaged: false,
});

export const protectionSteps = (base) => [
  step(base, { DeletionProtection: false }, { properties: { MasterUserPassword: 'third-password' } }),
  step(base, { DeletionProtection: true }, { updateOnly: true }),
  step(base, {}, { live: { DeletionProtection: false }, updateOnly: true }),
];

export const SHARED_LIMITS = {
  'change EngineLifecycleSupport': "the sandbox's API model does not have it in the modify calls",
  'change MasterUserSecret': 'the key of a managed secret cannot change',
};
