// Everything about a table that UpdateTable changes.
import { type TableDescription, UpdateTableCommand } from '@aws-sdk/client-dynamodb';
import { tolerating } from '../../aws/aws-error.ts';
import { dynamodb } from '../../aws/services/dynamodb.ts';
import { throwIfAny } from '../../core/errors.ts';
import type {
  Table,
  Table_KeySchema,
  Table_LocalSecondaryIndex,
  Table_ProvisionedThroughput,
} from '../../schema/generated/aws-dynamodb.ts';
import { facetsOf } from '../parts/facets.ts';
import { keysOf, loosely, pick, unlessEmpty } from '../parts/shapes.ts';
import type { Change } from '../provider.ts';
import { impossibleChanges } from './impossible-changes.ts';
import { healthyTable, idleTable, isIdle, streamAttribute } from './status.ts';
import { billingModeOf, type Step, stepsOf, UNLIMITED } from './steps.ts';

export const DEFINITION = [
  'AttributeDefinitions',
  'BillingMode',
  'DeletionProtectionEnabled',
  'GlobalSecondaryIndexes',
  'OnDemandThroughput',
  'ProvisionedThroughput',
  'SSESpecification',
  'StreamSpecification',
  'TableClass',
  'WarmThroughput',
] as const;

/** Gives the table as it is once the step has finished. */
async function take(step: Step, live: TableDescription, { aws, id }: Change<Table>): Promise<TableDescription> {
  const request = step.request(live);
  if (!request) return live;
  const answer = await tolerating(
    aws.send(dynamodb, new UpdateTableCommand(loosely({ TableName: id, ...request }))),
    // Only DynamoDB can tell whether an alias, or its own key, is the key that the table has.
    'ValidationException',
    /Table is already encrypted/,
  );
  // DescribeTable lags, and a table that does not show its new index yet looks idle.
  const shows = (table: TableDescription) => !step.indexWait || !step.request(table);
  const told = answer?.TableDescription;
  return told && isIdle(told) && shows(told) ? told : idleTable(aws, id, step.indexWait, shows);
}

export const definition = facetsOf<Table>().together(DEFINITION, async (change) => {
  const { aws, id, properties } = change;
  let live = await healthyTable(aws, id);
  throwIfAny(impossibleChanges(live, properties));
  if (!isIdle(live)) live = await idleTable(aws, id);
  for (const step of stepsOf(change)) live = await take(step, live, change);
  return { attributes: streamAttribute(live), ready: true };
});

function readCapacities(
  live: Pick<TableDescription, 'ProvisionedThroughput' | 'OnDemandThroughput' | 'WarmThroughput'>,
  billingMode: string,
) {
  const { ProvisionedThroughput = {}, OnDemandThroughput: limits = {}, WarmThroughput = {} } = live;
  const units = pick(ProvisionedThroughput, ['ReadCapacityUnits', 'WriteCapacityUnits']);
  const limited = keysOf(limits).filter((limit) => limits[limit] !== UNLIMITED);
  return {
    ProvisionedThroughput: billingMode === 'PROVISIONED' ? (units as Table_ProvisionedThroughput) : undefined,
    OnDemandThroughput: unlessEmpty(pick(limits, limited)),
    WarmThroughput: unlessEmpty(pick(WarmThroughput, ['ReadUnitsPerSecond', 'WriteUnitsPerSecond'])),
  };
}

const readLayout = (index: Partial<Record<keyof Table_LocalSecondaryIndex, unknown>>) =>
  pick(index, ['IndexName', 'KeySchema', 'Projection']) as Table_LocalSecondaryIndex;

export function readDefinition(live: TableDescription) {
  const BillingMode = billingModeOf(live);
  const { SSEDescription: encryption, StreamSpecification: stream } = live;
  return {
    ...readCapacities(live, BillingMode),
    AttributeDefinitions: live.AttributeDefinitions as Table['AttributeDefinitions'],
    BillingMode,
    DeletionProtectionEnabled: live.DeletionProtectionEnabled ?? false,
    GlobalSecondaryIndexes: unlessEmpty(live.GlobalSecondaryIndexes)?.map((index) => ({
      ...readLayout(index),
      ...readCapacities(index, BillingMode),
    })),
    KeySchema: live.KeySchema as Table_KeySchema[],
    LocalSecondaryIndexes: unlessEmpty(live.LocalSecondaryIndexes)?.map(readLayout),
    SSESpecification: encryption?.KMSMasterKeyArn
      ? { SSEEnabled: true, SSEType: encryption.SSEType, KMSMasterKeyId: encryption.KMSMasterKeyArn }
      : { SSEEnabled: false },
    StreamSpecification:
      stream?.StreamEnabled && stream.StreamViewType ? { StreamViewType: stream.StreamViewType } : undefined,
    TableClass: live.TableClassSummary?.TableClass ?? 'STANDARD',
  } satisfies Partial<Table>;
}
