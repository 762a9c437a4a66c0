// What moto forgets or never knew about a table, and how DescribeTable shows it.
import { randomUUID } from 'node:crypto';
import type {
  CreateTableInput,
  OnDemandThroughput,
  StreamSpecification,
  TableClass,
  TableDescription,
  UpdateTableInput,
  WarmThroughput,
} from '@aws-sdk/client-dynamodb';

interface Capacities {
  OnDemandThroughput?: OnDemandThroughput;
  WarmThroughput?: WarmThroughput;
}

/** Index names have three characters at least. */
const THE_TABLE = '';
const NO_UNITS = { ReadCapacityUnits: 0, WriteCapacityUnits: 0, NumberOfDecreasesToday: 0 };

export class TableSettings {
  readonly #id = randomUUID();
  #keyArn: string | undefined;
  #tableClass: TableClass | undefined;
  /** Set once the table's first stream is disabled: moto cannot start a second, so it keeps recording the first. */
  #laterStream: { label: string | undefined; specification?: StreamSpecification } | undefined;
  readonly #capacities = new Map<string, Capacities>();

  /** A table may also come from a restore or an import. */
  constructor(table: TableDescription) {
    this.#keyArn = table.SSEDescription?.KMSMasterKeyArn;
  }

  created(input: CreateTableInput, keyArn: string | undefined): void {
    this.#keyArn = keyArn;
    this.#tableClass = input.TableClass;
    this.#merge(THE_TABLE, input);
    for (const index of input.GlobalSecondaryIndexes ?? []) this.#merge(index.IndexName, index);
  }

  updated(live: TableDescription, input: UpdateTableInput, keyArn: string | undefined): void {
    if (input.SSESpecification) this.#keyArn = keyArn;
    this.#tableClass = input.TableClass ?? this.#tableClass;
    this.#merge(THE_TABLE, input, live);
    for (const { Create, Update, Delete } of input.GlobalSecondaryIndexUpdates ?? []) {
      const index = Create ?? Update;
      const before = live.GlobalSecondaryIndexes?.find(({ IndexName }) => IndexName === index?.IndexName);
      if (index) this.#merge(index.IndexName, index, before);
      if (Delete?.IndexName) this.#capacities.delete(Delete.IndexName);
    }
    const specification = input.StreamSpecification;
    if (!specification || !live.LatestStreamLabel) return;
    this.#laterStream = specification.StreamEnabled
      ? { label: new Date().toISOString().slice(0, -1), specification }
      : { label: live.LatestStreamLabel };
  }

  describe(table: TableDescription): TableDescription {
    const onDemand = table.BillingModeSummary?.BillingMode === 'PAY_PER_REQUEST';
    const capacities = (name = THE_TABLE) => {
      const { OnDemandThroughput, WarmThroughput } = this.#capacities.get(name) ?? {};
      return {
        ...(onDemand && { OnDemandThroughput, ProvisionedThroughput: NO_UNITS }),
        ...(WarmThroughput && { WarmThroughput: { ...WarmThroughput, Status: 'ACTIVE' as const } }),
      };
    };
    const keys = [table, ...(table.GlobalSecondaryIndexes ?? []), ...(table.LocalSecondaryIndexes ?? [])].flatMap(
      ({ KeySchema = [] }) => KeySchema.map(({ AttributeName }) => AttributeName),
    );
    const stream = this.#laterStream;
    return {
      ...table,
      ...capacities(),
      TableId: this.#id,
      AttributeDefinitions: table.AttributeDefinitions?.filter(({ AttributeName }) => keys.includes(AttributeName)),
      GlobalSecondaryIndexes: table.GlobalSecondaryIndexes?.map((index) => ({
        ...index,
        ...capacities(index.IndexName),
      })),
      SSEDescription: this.#keyArn ? { Status: 'ENABLED', SSEType: 'KMS', KMSMasterKeyArn: this.#keyArn } : undefined,
      TableClassSummary: this.#tableClass && { TableClass: this.#tableClass },
      ...(stream && {
        LatestStreamArn: `${table.TableArn}/stream/${stream.label}`,
        LatestStreamLabel: stream.label,
        StreamSpecification: stream.specification,
      }),
    };
  }

  /** A request changes only the members that it names. */
  #merge(name = THE_TABLE, given: Capacities, before: Capacities = {}) {
    const merged = { ...this.#capacities.get(name) };
    for (const kind of ['OnDemandThroughput', 'WarmThroughput'] as const) {
      if (given[kind]) merged[kind] = { ...before[kind], ...given[kind] };
    }
    this.#capacities.set(name, merged);
  }
}
