// A global table is an ordinary table in each of its regions. This file says what each of those must be.
import type { TableDescription } from '@aws-sdk/client-dynamodb';
import type {
  GlobalTable,
  GlobalTable_CapacityAutoScalingSettings,
  GlobalTable_ReplicaSpecification,
  Table,
} from '../../../schema/generated/aws-dynamodb.ts';
import { pick, unlessEmpty } from '../../parts/shapes.ts';
import type { Context } from '../../provider.ts';
import { billingModeOf, indexNamed } from '../steps.ts';

export type Replica = GlobalTable_ReplicaSpecification;
export type Scaling = GlobalTable_CapacityAutoScalingSettings;

/** What a table and its replica's entry spell alike. */
export const OWN_SETTINGS = [
  'ContributorInsightsSpecification',
  'DeletionProtectionEnabled',
  'KinesisStreamSpecification',
  'PointInTimeRecoverySpecification',
  'ResourcePolicy',
  'TableClass',
  'Tags',
] as const;
export const SHARED_SETTINGS = [
  'AttributeDefinitions',
  'BillingMode',
  'LocalSecondaryIndexes',
  'TimeToLiveSpecification',
  'WarmThroughput',
] as const;

/** For the table or one index: the template gives writes once for all regions, and reads for each. */
type Writes = Pick<GlobalTable, 'WriteProvisionedThroughputSettings' | 'WriteOnDemandThroughputSettings'>;
type Reads = Pick<Replica, 'ReadProvisionedThroughputSettings' | 'ReadOnDemandThroughputSettings'>;

export const replicaIn = ({ Replicas }: Partial<GlobalTable>, region: string) =>
  Replicas?.find(({ Region }) => Region === region);

export const inRegion = <Some extends Context>(context: Some, region: string): Some => ({
  ...context,
  aws: context.aws.inRegion(region),
  environment: { ...context.environment, region },
});

export const scalingsOf = (writes: Writes, reads: Reads | undefined) => ({
  Read: reads?.ReadProvisionedThroughputSettings?.ReadCapacityAutoScalingSettings,
  Write: writes.WriteProvisionedThroughputSettings?.WriteCapacityAutoScalingSettings,
});

/** Auto scaling owns the units that are live, so the template's only say where to start. */
function scaledUnits(scaling: Scaling | undefined, live: number | undefined) {
  if (!scaling) return undefined;
  if (live === undefined) return scaling.MinCapacity;
  // What is billed on demand shows no units.
  return live > 0 ? live : (scaling.SeedCapacity ?? scaling.MinCapacity);
}

function capacities(writes: Writes, reads: Reads = {}, live?: Pick<TableDescription, 'ProvisionedThroughput'>) {
  const { Read, Write } = scalingsOf(writes, reads);
  const has = live && { ReadCapacityUnits: 0, WriteCapacityUnits: 0, ...live.ProvisionedThroughput };
  const ReadCapacityUnits =
    reads.ReadProvisionedThroughputSettings?.ReadCapacityUnits ?? scaledUnits(Read, has?.ReadCapacityUnits);
  const WriteCapacityUnits = scaledUnits(Write, has?.WriteCapacityUnits);
  const provisioned = ReadCapacityUnits !== undefined && WriteCapacityUnits !== undefined;
  return {
    ProvisionedThroughput: provisioned ? { ReadCapacityUnits, WriteCapacityUnits } : undefined,
    OnDemandThroughput: unlessEmpty({
      ...reads.ReadOnDemandThroughputSettings,
      ...writes.WriteOnDemandThroughputSettings,
    }),
  };
}

/** The table in one region. `live` is that table, once it exists. */
export function regionalTable(global: Partial<GlobalTable>, region: string, live?: TableDescription): Table {
  const replica = replicaIn(global, region) ?? { Region: region };
  const { SSESpecification: encryption, StreamSpecification: stream } = global;
  const unitsOf = <Place>(place: Place | undefined) =>
    place && live && (billingModeOf(live) === 'PROVISIONED' ? place : {});
  return {
    ...pick(global, SHARED_SETTINGS),
    ...pick(replica, OWN_SETTINGS),
    ...capacities(global, replica, unitsOf(live)),
    KeySchema: global.KeySchema ?? [],
    GlobalSecondaryIndexes: global.GlobalSecondaryIndexes?.map((index) => {
      const own = indexNamed(replica, index.IndexName);
      return {
        ...pick(index, ['IndexName', 'KeySchema', 'Projection', 'WarmThroughput']),
        ...capacities(index, own, unitsOf(live && indexNamed(live, index.IndexName))),
        ContributorInsightsSpecification: own?.ContributorInsightsSpecification,
      };
    }),
    SSESpecification: encryption && { ...encryption, ...replica.SSESpecification },
    StreamSpecification: stream && { ...stream, ...replica.ReplicaStreamSpecification },
  };
}
