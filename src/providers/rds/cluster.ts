import {
  AddRoleToDBClusterCommand,
  CreateDBClusterCommand,
  type CreateDBClusterCommandInput,
  type DBCluster as LiveCluster,
  DeleteDBClusterCommand,
  RemoveFromGlobalClusterCommand,
  RemoveRoleFromDBClusterCommand,
} from '@aws-sdk/client-rds';
import { present } from '../../aws/present.ts';
import { rds } from '../../aws/services/rds.ts';
import { HOUR, MINUTE } from '../../core/clock.ts';
import type { DBCluster, DBClusterAttribute } from '../../schema/generated/aws-rds.ts';
import { defineProvider } from '../define.ts';
import { keysOf, loosely, pick, unlessEmpty } from '../parts/shapes.ts';
import { tagList } from '../parts/tags.ts';
import type { Physical, Removal } from '../provider.ts';
import { dataApi, MAY_REPLACE, replacement, RESETS, settings } from './cluster-changes.ts';
import { READING } from './reading.ts';
import { rolesFacet } from './roles.ts';
import { securityGroupsOf, sharedProperties } from './settings.ts';
import { CLUSTER_TAKES, clusters, describeClusters, hasPendingValues, isOfRds } from './stores.ts';
import { rdsTags } from './tags.ts';

/** Where the data of a restored or cloned cluster comes from. */
const SOURCES = [
  'SnapshotIdentifier',
  'SourceDBClusterIdentifier',
  'SourceDbClusterResourceId',
  'SourceRegion',
  'RestoreToTime',
  'RestoreType',
  'UseLatestRestorableTime',
] as const;

const CREATED = [
  ...keysOf(RESETS),
  ...MAY_REPLACE,
  'AvailabilityZones',
  'DatabaseName',
  'DBSubnetGroupName',
  'EnableHttpEndpoint',
  'EngineMode',
  'KmsKeyId',
  'PubliclyAccessible',
  'StorageEncrypted',
] as const;

const ported = { from: 'ready', changesWith: ['Port'] } as const;

function identify(live: LiveCluster): Physical<DBClusterAttribute> {
  const id = present(live.DBClusterIdentifier, "the cluster's identifier");
  const { Endpoint: Address, ReaderEndpoint } = live;
  const Port = live.Port?.toString();
  const attributes = {
    ...pick(live, ['DBClusterArn', 'StorageEncryptionType', 'StorageThroughput']),
    DBClusterResourceId: live.DbClusterResourceId,
    Endpoint: Address && Port && { Address, Port },
    'Endpoint.Address': Address,
    'Endpoint.Port': Port,
    ReadEndpoint: ReaderEndpoint && { Address: ReaderEndpoint },
    'ReadEndpoint.Address': ReaderEndpoint,
    'MasterUserSecret.SecretArn': live.MasterUserSecret?.SecretArn,
  };
  return { id, ref: id, attributes };
}

const propertiesOf = (live: LiveCluster): Partial<DBCluster> => ({
  ...sharedProperties(live),
  ...pick(live, ['DBClusterIdentifier', 'AllocatedStorage', 'AvailabilityZones', 'BacktrackWindow', 'DatabaseName']),
  ...pick(live, ['DBClusterInstanceClass', 'EngineMode', 'PerformanceInsightsEnabled', 'Port']),
  ...pick(live, ['ServerlessV2ScalingConfiguration']),
  AssociatedRoles: live.AssociatedRoles?.map(({ RoleArn = '', FeatureName }) => ({ RoleArn, FeatureName })),
  DBClusterParameterGroupName: live.DBClusterParameterGroup,
  DBSubnetGroupName: live.DBSubnetGroup,
  EnableHttpEndpoint: live.HttpEndpointEnabled,
  EnableLocalWriteForwarding: /^(enabl|requested)/.test(live.LocalWriteForwardingStatus ?? ''),
  PerformanceInsightsKmsKeyId: live.PerformanceInsightsKMSKeyId,
  VpcSecurityGroupIds: securityGroupsOf(live),
});

const roles = rolesFacet(clusters, {
  add: (aws, DBClusterIdentifier, role) =>
    aws.send(rds, new AddRoleToDBClusterCommand({ DBClusterIdentifier, ...role })),
  remove: (aws, DBClusterIdentifier, role) =>
    aws.sendIfExists(rds, new RemoveRoleFromDBClusterCommand({ DBClusterIdentifier, ...role })),
});

/** AWS deletes no member of a global database. A protected one stays in it, since its delete is going to fail. */
async function leaveGlobalCluster({ aws, id, properties }: Removal<DBCluster>): Promise<void> {
  const live = properties.GlobalClusterIdentifier ? await clusters.live(aws, id) : undefined;
  if (!live?.GlobalClusterIdentifier || live.DeletionProtection) return;
  const input = { GlobalClusterIdentifier: live.GlobalClusterIdentifier, DbClusterIdentifier: live.DBClusterArn };
  await aws.sendIfExists(rds, new RemoveFromGlobalClusterCommand(input));
}

export const dbCluster = defineProvider<DBCluster, DBClusterAttribute>({
  type: 'AWS::RDS::DBCluster',
  identity: { by: 'name', property: 'DBClusterIdentifier', generated: { maxLength: 63, lowerCase: true } },
  // Its instances can be created while it is.
  ref: 'accepted',
  attributes: {
    DBClusterArn: { from: 'accepted' },
    DBClusterResourceId: { from: 'accepted' },
    Endpoint: ported,
    'Endpoint.Address': { from: 'ready' },
    'Endpoint.Port': ported,
    ReadEndpoint: { from: 'ready' },
    'ReadEndpoint.Address': { from: 'ready' },
    'MasterUserSecret.SecretArn': { from: 'ready', changesWith: ['ManageMasterUserPassword'] },
    StorageEncryptionType: { from: 'ready' },
    StorageThroughput: { from: 'ready', changesWith: ['AllocatedStorage', 'Iops', 'StorageType'] },
  },
  // A clone needs its source to be available.
  needsReady: true,
  readyAfter: CLUSTER_TAKES,
  timeout: 6 * HOUR,
  warnAfter: 30 * MINUTE,
  sensitive: ['MasterUserPassword'],
  sources: SOURCES,
  viaCloudControl: [
    ...SOURCES,
    'ClusterScalabilityType',
    'DBSystemId',
    'Domain',
    'DomainIAMRoleName',
    'EnableGlobalWriteForwarding',
    'GlobalClusterIdentifier',
    'MasterUserAuthenticationType',
    'ReplicationSourceIdentifier',
    'ScalingConfiguration',
    'WithExpressConfiguration',
  ],
  mayBeReplacedBy: MAY_REPLACE,
  defaults: { EngineMode: 'provisioned', StorageEncrypted: false },
  reading: {
    ...READING,
    chosen: ['DBClusterParameterGroupName', 'PerformanceInsightsRetentionPeriod', 'StorageType', 'VpcSecurityGroupIds'],
  },
  createdWith: ['DBClusterIdentifier', 'Tags', ...CREATED],
  options: ['DBInstanceParameterGroupName', 'DeleteAutomatedBackups'],
  facets: [replacement, rdsTags('cluster'), settings, dataApi, roles],

  async create({ aws, name, properties }) {
    const { MasterUserSecret, PerformanceInsightsEnabled, PerformanceInsightsKmsKeyId, ...given } = pick(
      properties,
      CREATED,
    );
    const input = loosely<CreateDBClusterCommandInput>({
      ...given,
      DBClusterIdentifier: name.toLowerCase(),
      Engine: given.Engine,
      EnablePerformanceInsights: PerformanceInsightsEnabled,
      PerformanceInsightsKMSKeyId: PerformanceInsightsKmsKeyId,
      MasterUserSecretKmsKeyId: MasterUserSecret?.KmsKeyId,
      VpcSecurityGroupIds: unlessEmpty(given.VpcSecurityGroupIds),
      Tags: unlessEmpty(tagList(properties.Tags)),
    });
    const made = identify(present((await aws.send(rds, new CreateDBClusterCommand(input))).DBCluster, 'the cluster'));
    return { ...made, attributes: pick(made.attributes, ['DBClusterArn', 'DBClusterResourceId']) };
  },

  settle: async ({ aws, id }) => identify(await clusters.ready(aws, id, hasPendingValues)).attributes,
  setback: (resource) => clusters.setback(resource, resource.attributes['Endpoint.Address'] !== undefined),

  async read({ aws, id }) {
    const live = await clusters.live(aws, id);
    return live && { ...identify(live), properties: propertiesOf(live) };
  },

  find: ({ aws, name }) => clusters.live(aws, name).then((live) => live && identify(live)),
  list: async ({ aws }) => (await describeClusters(aws)).filter(isOfRds).map((live) => identify(live).id),

  async delete(removal) {
    await leaveGlobalCluster(removal);
    await clusters.delete(removal, {
      send: (FinalDBSnapshotIdentifier) =>
        removal.aws.sendIfExists(
          rds,
          new DeleteDBClusterCommand({
            DBClusterIdentifier: removal.id,
            SkipFinalSnapshot: !FinalDBSnapshotIdentifier,
            FinalDBSnapshotIdentifier,
            DeleteAutomatedBackups: removal.properties.DeleteAutomatedBackups,
          }),
        ),
    });
  },
});
