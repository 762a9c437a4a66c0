// Puts a global table's properties together from its tables in each region.
import type { TableDescription } from '@aws-sdk/client-dynamodb';
import { allFinished, unique } from '../../../core/collections.ts';
import type { GlobalTable, Table } from '../../../schema/generated/aws-dynamodb.ts';
import { pick, unlessEmpty } from '../../parts/shapes.ts';
import type { Context, Existing } from '../../provider.ts';
import { tableIfExists } from '../status.ts';
import { indexNamed } from '../steps.ts';
import { readProperties } from '../tables.ts';
import { inRegion, OWN_SETTINGS, regionalTable, type Replica, replicaIn, SHARED_SETTINGS } from './regional.ts';
import { type Dimension, readScaling, scaledIn } from './scaling.ts';

type Capacities = Pick<Table, 'ProvisionedThroughput' | 'OnDemandThroughput'>;
type Scope = Context & Pick<Existing<GlobalTable>, 'id' | 'properties'>;

/** AWS does not keep the seed, so it is given back as written. */
async function scalingOf(
  { aws, environment, id, properties }: Scope,
  index: string | undefined,
  kind: Dimension['kind'],
) {
  const live = await readScaling(aws, { table: id, index, kind });
  const declared = scaledIn(properties, id, environment.region).find((one) => one.index === index && one.kind === kind);
  return live && { ...live, ...(declared && pick(declared.scaling, ['SeedCapacity'])) };
}

async function reads(
  scope: Scope,
  { ProvisionedThroughput: units, OnDemandThroughput = {} }: Capacities,
  index?: string,
) {
  const scaling = units && (await scalingOf(scope, index, 'Read'));
  return {
    ReadOnDemandThroughputSettings: unlessEmpty(pick(OnDemandThroughput, ['MaxReadRequestUnits'])),
    ReadProvisionedThroughputSettings: scaling
      ? { ReadCapacityAutoScalingSettings: scaling }
      : units && pick(units, ['ReadCapacityUnits']),
  };
}

async function writes(
  scope: Scope,
  { ProvisionedThroughput: units, OnDemandThroughput = {} }: Capacities,
  index?: string,
) {
  const scaling = units && (await scalingOf(scope, index, 'Write'));
  return {
    WriteOnDemandThroughputSettings: unlessEmpty(pick(OnDemandThroughput, ['MaxWriteRequestUnits'])),
    WriteProvisionedThroughputSettings: scaling && { WriteCapacityAutoScalingSettings: scaling },
  };
}

async function replicaEntry(scope: Scope, table: Partial<Table>): Promise<Replica> {
  const Region = scope.environment.region;
  const declared = replicaIn(scope.properties, Region) ?? { Region };
  const indexes = await allFinished(
    (table.GlobalSecondaryIndexes ?? []).map(async (index) => ({
      ...pick(index, ['IndexName', 'ContributorInsightsSpecification']),
      ...(await reads(scope, index, index.IndexName)),
    })),
  );
  const KMSMasterKeyId = table.SSESpecification?.KMSMasterKeyId;
  return {
    ...pick(table, OWN_SETTINGS),
    ...(await reads(scope, table)),
    Region,
    // A replica lists only the indexes that it has something to say about.
    GlobalSecondaryIndexes: unlessEmpty(
      indexes.filter(({ IndexName, ...own }) => indexNamed(declared, IndexName) ?? Object.values(own).some(Boolean)),
    ),
    ReplicaStreamSpecification:
      table.StreamSpecification && pick(table.StreamSpecification, ['ResourcePolicy', 'Tags']),
    SSESpecification: KMSMasterKeyId === undefined ? undefined : { KMSMasterKeyId },
  };
}

function tableIn(region: string, resource: Existing<GlobalTable>, live: TableDescription) {
  return readProperties(
    { ...inRegion(resource, region), properties: regionalTable(resource.properties, region) },
    live,
  );
}

export async function readGlobalTable(
  resource: Existing<GlobalTable>,
  live: TableDescription,
): Promise<Partial<GlobalTable>> {
  const { aws, id, properties } = resource;
  const home = resource.environment.region;
  const table = await tableIn(home, resource, live);
  const present = [home, ...(live.Replicas ?? []).flatMap(({ RegionName }) => RegionName ?? [])];
  const declared = (properties.Replicas ?? []).map(({ Region }) => Region).filter((region) => present.includes(region));
  const replicas = await allFinished(
    unique([...declared, ...present]).map(async (region) => {
      if (region === home) return replicaEntry(resource, table);
      const there = await tableIfExists(aws.inRegion(region), id);
      return there
        ? replicaEntry(inRegion(resource, region), await tableIn(region, resource, there))
        : { Region: region };
    }),
  );
  const indexes = (table.GlobalSecondaryIndexes ?? []).map(async (index) => ({
    ...pick(index, ['IndexName', 'KeySchema', 'Projection', 'WarmThroughput']),
    ...(await writes(resource, index, index.IndexName)),
  }));
  const GlobalSecondaryIndexes = unlessEmpty(await allFinished(indexes));
  return {
    ...pick(table, ['TableName', ...SHARED_SETTINGS]),
    ...(await writes(resource, table)),
    GlobalSecondaryIndexes,
    KeySchema: live.KeySchema as GlobalTable['KeySchema'],
    Replicas: replicas,
    SSESpecification: table.SSESpecification && pick(table.SSESpecification, ['SSEEnabled', 'SSEType']),
    StreamSpecification: table.StreamSpecification && pick(table.StreamSpecification, ['StreamViewType']),
  };
}
