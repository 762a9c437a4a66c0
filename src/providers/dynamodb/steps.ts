// A change to a table as a series of UpdateTable requests: DynamoDB takes one kind of change at a time, and refuses a
// request that changes nothing. The templates say which steps there are; the live table says which are still needed.
import type { TableDescription, UpdateTableInput } from '@aws-sdk/client-dynamodb';
import type { Wait } from '../../aws/aws.ts';
import { MINUTE } from '../../core/clock.ts';
import { sameJson } from '../../core/json.ts';
import type { Table, Table_GlobalSecondaryIndex } from '../../schema/generated/aws-dynamodb.ts';
import { changed } from '../define.ts';
import { keysOf, type Loose, pick, unlessEmpty } from '../parts/shapes.ts';
import type { Change } from '../provider.ts';
import { keyAttributes } from './impossible-changes.ts';
import { encryptionRequest, indexRequest, streamRequest } from './requests.ts';

type Request = Loose<Omit<UpdateTableInput, 'TableName'>>;

export interface Step {
  /** False or undefined when the table is already so. */
  request(live: TableDescription): Request | false | undefined;
  /** For a step that adds or removes an index. */
  readonly indexWait?: Wait;
}

const CAPACITIES = ['ProvisionedThroughput', 'OnDemandThroughput', 'WarmThroughput'] as const;
type Capacities = Pick<Table, (typeof CAPACITIES)[number]>;
type LiveCapacities = { [Kind in keyof Capacities]?: Partial<Capacities[Kind]> };

/** What stands for "no limit" in on-demand throughput. */
export const UNLIMITED = -1;

export const billingModeOf = (live: TableDescription) => live.BillingModeSummary?.BillingMode ?? 'PROVISIONED';
const wantedMode = ({ BillingMode = 'PROVISIONED' }: Partial<Table>) => BillingMode;

export function indexNamed<Index extends { IndexName?: string }>(
  table: { GlobalSecondaryIndexes?: Index[] },
  name?: string,
) {
  return table.GlobalSecondaryIndexes?.find(({ IndexName }) => IndexName === name);
}

function removeIndex({ IndexName }: Table_GlobalSecondaryIndex): Step {
  return {
    indexWait: { waitingFor: `index ${IndexName} to go`, expected: MINUTE / 2 },
    request: (live) => indexNamed(live, IndexName) && { GlobalSecondaryIndexUpdates: [{ Delete: { IndexName } }] },
  };
}

function addIndex(index: Table_GlobalSecondaryIndex, { AttributeDefinitions = [] }: Table): Step {
  return {
    indexWait: { waitingFor: `index ${index.IndexName} to be built`, expected: 8 * MINUTE },
    request(live) {
      if (indexNamed(live, index.IndexName)) return undefined;
      const indexes = [...(live.LocalSecondaryIndexes ?? []), ...(live.GlobalSecondaryIndexes ?? []), index];
      const keys = keyAttributes([live, ...indexes]);
      return {
        AttributeDefinitions: AttributeDefinitions.filter(({ AttributeName }) => keys.includes(AttributeName)),
        GlobalSecondaryIndexUpdates: [{ Create: indexRequest(index) }],
      };
    },
  };
}

/** A switch to provisioned capacity must carry the capacity of the table and of every index. */
function switchBilling(wanted: Table): Step {
  const BillingMode = wantedMode(wanted);
  return {
    request(live) {
      if (billingModeOf(live) === BillingMode) return undefined;
      const updates = (wanted.GlobalSecondaryIndexes ?? [])
        .filter((index) => index.ProvisionedThroughput && indexNamed(live, index.IndexName))
        .map((index) => ({ Update: pick(index, ['IndexName', 'ProvisionedThroughput']) }));
      const { ProvisionedThroughput } = wanted;
      return { BillingMode, ProvisionedThroughput, GlobalSecondaryIndexUpdates: unlessEmpty(updates) };
    },
  };
}

/** For each kind of capacity, what must be sent to a table or an index that `has` less or more. */
const CAPACITY_CHANGES = {
  ProvisionedThroughput({ ProvisionedThroughput: has = {} }, { ProvisionedThroughput: wants }) {
    return wants && !sameJson(pick(has, keysOf(wants)), wants) ? wants : undefined;
  },
  OnDemandThroughput({ OnDemandThroughput: has }, { OnDemandThroughput: wants }) {
    const limits = (['MaxReadRequestUnits', 'MaxWriteRequestUnits'] as const)
      .map((limit) => [limit, wants?.[limit] ?? UNLIMITED] as const)
      .filter(([limit, value]) => value !== (has?.[limit] ?? UNLIMITED));
    return unlessEmpty(Object.fromEntries(limits));
  },
  // Warm throughput is a floor: it grows with use, and nothing lowers it.
  WarmThroughput({ WarmThroughput: has }, { WarmThroughput: wants = {} }) {
    const raised = keysOf(wants).filter((rate) => (wants[rate] ?? 0) > (has?.[rate] ?? 0));
    return unlessEmpty(pick(wants, raised));
  },
} satisfies { [Kind in keyof Capacities]: (live: LiveCapacities, wanted: Capacities) => Capacities[Kind] };

/** Auto scaling may own the live capacity, so only what the template changed is sent. */
function capacitySteps(
  previous: Capacities,
  wanted: Capacities,
  place: (live: TableDescription) => LiveCapacities | undefined,
  request: (capacity: Capacities) => Request,
): Step[] {
  return CAPACITIES.filter((kind) => !sameJson(previous[kind], wanted[kind])).map((kind) => ({
    request(live) {
      // On-demand limits end with on-demand billing.
      if (kind === 'OnDemandThroughput' && !wanted[kind] && billingModeOf(live) === 'PROVISIONED') return undefined;
      const capacity = CAPACITY_CHANGES[kind](place(live) ?? {}, wanted);
      return capacity && request({ [kind]: capacity });
    },
  }));
}

function indexCapacitySteps(previous: Partial<Table>, index: Table_GlobalSecondaryIndex): Step[] {
  const { IndexName } = index;
  return capacitySteps(
    indexNamed(previous, IndexName) ?? {},
    index,
    (live) => indexNamed(live, IndexName),
    (capacity) => ({ GlobalSecondaryIndexUpdates: [{ Update: { IndexName, ...capacity } }] }),
  );
}

/** A stream's view type is fixed, so another type takes a new stream. */
function streamSteps(viewType: string | undefined): Step[] {
  return [
    {
      request: ({ StreamSpecification: has }) =>
        has?.StreamEnabled && has.StreamViewType !== viewType && { StreamSpecification: { StreamEnabled: false } },
    },
    {
      request: ({ StreamSpecification: has }) =>
        viewType !== undefined && !has?.StreamEnabled && { StreamSpecification: streamRequest(viewType) },
    },
  ];
}

function encrypt({ SSESpecification: wants }: Table): Step {
  return {
    request({ SSEDescription: has }) {
      const encrypted = has?.Status === 'ENABLED';
      if (!wants?.SSEEnabled) return encrypted && { SSESpecification: { Enabled: false } };
      const keyArn = encrypted ? has.KMSMasterKeyArn : undefined;
      const sameKey = keyArn && (keyArn === wants.KMSMasterKeyId || keyArn.endsWith(`:key/${wants.KMSMasterKeyId}`));
      return !sameKey && { SSESpecification: encryptionRequest(wants) };
    },
  };
}

const classify = ({ TableClass = 'STANDARD' }: Table): Step => ({
  request: (live) => (live.TableClassSummary?.TableClass ?? 'STANDARD') !== TableClass && { TableClass },
});

const protect = ({ DeletionProtectionEnabled = false }: Table): Step => ({
  request: (live) =>
    (live.DeletionProtectionEnabled ?? false) !== DeletionProtectionEnabled && { DeletionProtectionEnabled },
});

export function stepsOf(change: Change<Table>): Step[] {
  const { previous, properties: wanted } = change;
  const indexes = wanted.GlobalSecondaryIndexes ?? [];
  // Indexes that no template ever named belong to someone else.
  const dropped = (previous.GlobalSecondaryIndexes ?? []).filter(({ IndexName }) => !indexNamed(wanted, IndexName));
  const viewType = wanted.StreamSpecification?.StreamViewType;
  return [
    ...(changed(change, 'DeletionProtectionEnabled') ? [protect(wanted)] : []),
    ...(changed(change, 'SSESpecification') ? [encrypt(wanted)] : []),
    ...(changed(change, 'TableClass') ? [classify(wanted)] : []),
    // Before the billing mode, whose switch would need capacity for them.
    ...dropped.map(removeIndex),
    ...(changed(change, 'BillingMode') ? [switchBilling(wanted)] : []),
    ...capacitySteps(
      previous,
      wanted,
      (live) => live,
      (capacity) => capacity,
    ),
    ...indexes.flatMap((index) => [addIndex(index, wanted), ...indexCapacitySteps(previous, index)]),
    ...(previous.StreamSpecification?.StreamViewType === viewType ? [] : streamSteps(viewType)),
  ];
}
