import {
  AddRoleToDBInstanceCommand,
  CreateDBInstanceCommand,
  type CreateDBInstanceCommandInput,
  type DBInstance as LiveInstance,
  DeleteDBInstanceCommand,
  type Endpoint,
  RemoveRoleFromDBInstanceCommand,
} from '@aws-sdk/client-rds';
import { present } from '../../aws/present.ts';
import { rds } from '../../aws/services/rds.ts';
import { HOUR, MINUTE } from '../../core/clock.ts';
import type { DBInstance, DBInstanceAttribute } from '../../schema/generated/aws-rds.ts';
import { defineProvider } from '../define.ts';
import { keysOf, loosely, pick, unlessEmpty } from '../parts/shapes.ts';
import { tagList } from '../parts/tags.ts';
import type { Physical } from '../provider.ts';
import {
  integer,
  isApplying,
  isReplica,
  MAY_REPLACE,
  promotion,
  replacement,
  RESETS,
  settings,
  SOURCES,
} from './instance-changes.ts';
import { READING } from './reading.ts';
import { rolesFacet } from './roles.ts';
import { securityGroupsOf, sharedProperties } from './settings.ts';
import { describeInstances, INSTANCE_TAKES, instances, isOfRds } from './stores.ts';
import { rdsTags } from './tags.ts';

const FIXED = [
  'AvailabilityZone',
  'CharacterSetName',
  'DBClusterIdentifier',
  'DBName',
  'NcharCharacterSetName',
  'Timezone',
] as const;
const CREATED = [
  ...FIXED,
  ...keysOf(RESETS),
  'DBSubnetGroupName',
  'KmsKeyId',
  'MasterUsername',
  'StorageEncrypted',
] as const;

const stable = { from: 'ready' } as const;
const varying = { from: 'ready', changesWith: 'any' } as const;
const ported = { from: 'ready', changesWith: ['Port'] } as const;

const addressOf = ({ Address, Port, HostedZoneId }: Endpoint) => ({
  ...(Address && { Address }),
  ...(Port && { Port: String(Port) }),
  ...(HostedZoneId && { HostedZoneId }),
});

function identify(live: LiveInstance): Physical<DBInstanceAttribute> {
  const id = present(live.DBInstanceIdentifier, "the database's identifier");
  const [endpoint, listener] = [live.Endpoint, live.ListenerEndpoint].map((given) => given && addressOf(given));
  const [CAIdentifier, ValidTill] = [
    live.CertificateDetails?.CAIdentifier,
    live.CertificateDetails?.ValidTill?.toISOString(),
  ];
  const attributes = {
    ...pick(live, ['DBInstanceArn', 'DbiResourceId', 'DBInstanceStatus', 'IsStorageConfigUpgradeAvailable']),
    ...pick(live, ['ReadReplicaDBClusterIdentifiers', 'ReadReplicaDBInstanceIdentifiers', 'SecondaryAvailabilityZone']),
    Endpoint: endpoint,
    'Endpoint.Address': endpoint?.Address,
    'Endpoint.Port': endpoint?.Port,
    'Endpoint.HostedZoneId': endpoint?.HostedZoneId,
    ListenerEndpoint: listener,
    'ListenerEndpoint.Address': listener?.Address,
    'ListenerEndpoint.Port': listener?.Port,
    'ListenerEndpoint.HostedZoneId': listener?.HostedZoneId,
    CertificateDetails: CAIdentifier && ValidTill && { CAIdentifier, ValidTill },
    'CertificateDetails.CAIdentifier': CAIdentifier,
    'CertificateDetails.ValidTill': ValidTill,
    'MasterUserSecret.SecretArn': live.MasterUserSecret?.SecretArn,
    InstanceCreateTime: live.InstanceCreateTime?.toISOString(),
  };
  return { id, ref: id, attributes };
}

const propertiesOf = (live: LiveInstance): Partial<DBInstance> => ({
  ...sharedProperties(live),
  ...pick(live, [...FIXED, 'DBInstanceIdentifier', 'DBInstanceClass', 'CACertificateIdentifier', 'LicenseModel']),
  ...pick(live, [
    'MaxAllocatedStorage',
    'MultiAZ',
    'PerformanceInsightsKMSKeyId',
    'PromotionTier',
    'StorageThroughput',
  ]),
  AllocatedStorage: live.AllocatedStorage?.toString(),
  DBParameterGroupName: live.DBParameterGroups?.[0]?.DBParameterGroupName,
  DBSubnetGroupName: live.DBSubnetGroup?.DBSubnetGroupName,
  // A member shows its cluster's protection, which only the cluster can lift.
  DeletionProtection: !live.DBClusterIdentifier && live.DeletionProtection,
  EnablePerformanceInsights: live.PerformanceInsightsEnabled,
  OptionGroupName: live.OptionGroupMemberships?.[0]?.OptionGroupName,
  Port: live.Endpoint?.Port?.toString(),
  VPCSecurityGroups: securityGroupsOf(live),
});

const roles = rolesFacet(instances, {
  add: (aws, DBInstanceIdentifier, { RoleArn, FeatureName }) =>
    aws.send(rds, new AddRoleToDBInstanceCommand({ DBInstanceIdentifier, RoleArn, FeatureName })),
  remove: (aws, DBInstanceIdentifier, { RoleArn, FeatureName }) =>
    aws.sendIfExists(rds, new RemoveRoleFromDBInstanceCommand({ DBInstanceIdentifier, RoleArn, FeatureName })),
});

function holdsNothing(live: LiveInstance): string | undefined {
  if (live.DBClusterIdentifier) return 'the data belongs to its cluster';
  if (isReplica(live)) return 'the data belongs to the database that it replicates';
  return live.DBInstanceStatus === 'creating' ? 'it was still being created' : undefined;
}

export const dbInstance = defineProvider<DBInstance, DBInstanceAttribute>({
  type: 'AWS::RDS::DBInstance',
  identity: { by: 'name', property: 'DBInstanceIdentifier', generated: { maxLength: 63, lowerCase: true } },
  // Replicas, proxies and secrets that name it all need it to be available.
  ref: 'ready',
  attributes: {
    DBInstanceArn: { from: 'accepted' },
    DbiResourceId: { from: 'accepted' },
    Endpoint: ported,
    'Endpoint.Address': stable,
    'Endpoint.Port': ported,
    'Endpoint.HostedZoneId': stable,
    'MasterUserSecret.SecretArn': { from: 'ready', changesWith: ['ManageMasterUserPassword'] },
    InstanceCreateTime: stable,
    ListenerEndpoint: varying,
    'ListenerEndpoint.Address': varying,
    'ListenerEndpoint.Port': varying,
    'ListenerEndpoint.HostedZoneId': varying,
    CertificateDetails: varying,
    'CertificateDetails.CAIdentifier': varying,
    'CertificateDetails.ValidTill': varying,
    DBInstanceStatus: varying,
    IsStorageConfigUpgradeAvailable: varying,
    ReadReplicaDBClusterIdentifiers: varying,
    ReadReplicaDBInstanceIdentifiers: varying,
    SecondaryAvailabilityZone: varying,
    AutomaticRestartTime: 'cloud-control',
    DBSystemId: 'cloud-control',
    LatestRestorableTime: 'cloud-control',
    PercentProgress: 'cloud-control',
    ResumeFullAutomationModeTime: 'cloud-control',
    StatusInfos: 'cloud-control',
    StorageOperationPercentProgress: 'cloud-control',
    StorageOperationStatus: 'cloud-control',
  },
  readyAfter: INSTANCE_TAKES,
  timeout: 6 * HOUR,
  warnAfter: 30 * MINUTE,
  sensitive: ['MasterUserPassword', 'TdeCredentialPassword'],
  sources: [...SOURCES, 'SourceRegion'],
  viaCloudControl: [
    ...SOURCES,
    'SourceRegion',
    'AdditionalStorageVolumes',
    'AutomaticBackupReplicationKmsKeyId',
    'AutomaticBackupReplicationRegion',
    'AutomaticBackupReplicationRetentionPeriod',
    'BackupTarget',
    'CustomIAMInstanceProfile',
    'DBSecurityGroups',
    'DBSystemId',
    'DedicatedLogVolume',
    'Domain',
    'DomainAuthSecretArn',
    'DomainDnsIps',
    'DomainFqdn',
    'DomainIAMRoleName',
    'DomainOu',
    'MasterUserAuthenticationType',
    'ProcessorFeatures',
    'ReplicaMode',
    'TdeCredentialArn',
    'TdeCredentialPassword',
    'UseDefaultProcessorFeatures',
  ],
  mayBeReplacedBy: MAY_REPLACE,
  updatable: ['Port'],
  defaults: { StorageEncrypted: false },
  reading: {
    ...READING,
    chosen: ['DBParameterGroupName', 'OptionGroupName', 'PerformanceInsightsRetentionPeriod', 'VPCSecurityGroups'],
  },
  createdWith: ['DBInstanceIdentifier', 'Tags', ...CREATED],
  options: ['AllowMajorVersionUpgrade', 'ApplyImmediately', 'CertificateRotationRestart', 'DeleteAutomatedBackups'],
  facets: [replacement, rdsTags('db'), promotion, settings, roles],

  async create({ aws, name, properties }) {
    const { MasterUserSecret, VPCSecurityGroups, ...given } = pick(properties, CREATED);
    const input = loosely<CreateDBInstanceCommandInput>({
      ...given,
      DBInstanceIdentifier: name.toLowerCase(),
      DBInstanceClass: given.DBInstanceClass,
      Engine: given.Engine,
      AllocatedStorage: integer(given, 'AllocatedStorage'),
      Port: integer(given, 'Port'),
      MasterUserSecretKmsKeyId: MasterUserSecret?.KmsKeyId,
      VpcSecurityGroupIds: unlessEmpty(VPCSecurityGroups),
      Tags: unlessEmpty(tagList(properties.Tags)),
    });
    const made = identify(
      present((await aws.send(rds, new CreateDBInstanceCommand(input))).DBInstance, 'the database'),
    );
    return { ...made, attributes: pick(made.attributes, ['DBInstanceArn', 'DbiResourceId']) };
  },

  async settle({ aws, id, properties }) {
    const waitsForWindow = properties.ApplyImmediately === false;
    return identify(await instances.ready(aws, id, (live) => !waitsForWindow && isApplying(live))).attributes;
  },

  setback: (resource) => instances.setback(resource, resource.attributes['Endpoint.Address'] !== undefined),

  async read({ aws, id }) {
    const live = await instances.live(aws, id);
    return live && { ...identify(live), properties: propertiesOf(live) };
  },

  find: ({ aws, name }) => instances.live(aws, name).then((live) => live && identify(live)),
  list: async ({ aws }) => (await describeInstances(aws)).filter(isOfRds).map((live) => identify(live).id),

  delete: (removal) =>
    instances.delete(removal, {
      holdsNothing,
      interrupts: true,
      send: (FinalDBSnapshotIdentifier) =>
        removal.aws.sendIfExists(
          rds,
          new DeleteDBInstanceCommand({
            DBInstanceIdentifier: removal.id,
            SkipFinalSnapshot: !FinalDBSnapshotIdentifier,
            FinalDBSnapshotIdentifier,
            DeleteAutomatedBackups: removal.properties.DeleteAutomatedBackups,
          }),
        ),
    }),
});
