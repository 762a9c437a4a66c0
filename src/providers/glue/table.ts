import {
  CreateTableCommand,
  CreateTableRequest$,
  DeleteTableCommand,
  GetTableCommand,
  GetTablesCommand,
  Table$,
  type TableInput,
  TableInput$,
  UpdateTableCommand,
} from '@aws-sdk/client-glue';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { glue } from '../../aws/services/glue.ts';
import { SECOND } from '../../core/clock.ts';
import { allFinished } from '../../core/collections.ts';
import type { Table, Table_TableInput, TableAttribute } from '../../schema/generated/aws-glue.ts';
import { defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick } from '../parts/shapes.ts';
import type { Creation } from '../provider.ts';
import { databaseNames, nameOf } from './catalog.ts';

type Place = Pick<Table, 'CatalogId' | 'DatabaseName'>;

/** Iceberg finds a table's data through these, which it writes itself. */
const ICEBERG_PARAMETERS = ['table_type', 'metadata_location', 'previous_metadata_location'];
const INPUT_MEMBERS = [
  'Description',
  'Name',
  'Owner',
  'Parameters',
  'PartitionKeys',
  'Retention',
  'StorageDescriptor',
  'TableType',
  'TargetTable',
  'ViewDefinition',
  'ViewExpandedText',
  'ViewOriginalText',
] as const;

const placeOf = ({ CatalogId, DatabaseName }: Place) => ({ CatalogId, DatabaseName });

function identify({ CatalogId, DatabaseName }: Place, name: string) {
  return { id: `${CatalogId}|${DatabaseName}|${name}`, ref: name, attributes: {} };
}

function nameFor(creation: Creation<Table>) {
  const { Name, TableInput } = creation.properties;
  return nameOf(creation, { Name, 'TableInput.Name': TableInput?.Name });
}

async function liveTable(aws: Aws, place: Place, Name: string) {
  return (await aws.sendIfExists(glue, new GetTableCommand({ ...placeOf(place), Name })))?.Table;
}

/** The template's `IcebergTableInput` is the API's `CreateIcebergTableInput`. */
function definitionOf({ TableInput, OpenTableFormatInput }: Table, Name: string) {
  const { IcebergTableInput, ...iceberg } = OpenTableFormatInput?.IcebergInput ?? {};
  return {
    ...(IcebergTableInput && !TableInput ? { Name } : { TableInput: { ...TableInput, Name } }),
    OpenTableFormatInput: OpenTableFormatInput?.IcebergInput && {
      IcebergInput: { ...iceberg, CreateIcebergTableInput: IcebergTableInput },
    },
  };
}

const definition = facetsOf<Table>().together(['TableInput'], async ({ aws, ref: Name, properties }) => {
  const input = toApi<TableInput>(TableInput$, { ...properties.TableInput, Name });
  const ViewUpdateAction = input.ViewDefinition && ('ADD_OR_REPLACE' as const);
  await aws.until({ waitingFor: 'another change to the table', expected: SECOND }, async () => {
    // The update replaces the whole definition, so Iceberg's pointers go back in, unless a writer has moved them since.
    const { Parameters = {}, VersionId } = (await liveTable(aws, properties, Name)) ?? {};
    const isIceberg = Parameters.table_type?.toUpperCase() === 'ICEBERG';
    const kept = isIceberg && { Parameters: { ...pick(Parameters, ICEBERG_PARAMETERS), ...input.Parameters } };
    const request = { ...placeOf(properties), TableInput: { ...input, ...kept }, VersionId, ViewUpdateAction };
    return tolerating(aws.send(glue, new UpdateTableCommand(request)), 'ConcurrentModificationException');
  });
});

export const table = defineProvider<Table, TableAttribute>({
  type: 'AWS::Glue::Table',
  // The name is usually nested, where `by: 'name'` would not look it up.
  identity: { by: 'place', within: ['DatabaseName'] },
  ref: 'accepted',
  attributes: {},
  replacedBy: ['TableInput.Name'],
  immutable: ['OpenTableFormatInput'],
  reading: {
    unread: ['OpenTableFormatInput'],
    padded: ['TableInput.Parameters'],
    ordered: ['TableInput.StorageDescriptor.Columns', 'TableInput.PartitionKeys'],
  },
  createdWith: ['CatalogId', 'DatabaseName', 'Name', 'OpenTableFormatInput', 'TableInput'],
  facets: [definition],

  async create(creation) {
    const { aws, properties } = creation;
    const name = nameFor(creation);
    const request = { ...placeOf(properties), ...definitionOf(properties, name) };
    await aws.send(glue, new CreateTableCommand(toApi(CreateTableRequest$, request)));
    return identify(properties, name);
  },

  async read({ aws, ref, properties }) {
    const live = await liveTable(aws, properties, ref);
    if (!live) return undefined;
    const TableInput = fromApi<Table_TableInput>(Table$, pick(live, INPUT_MEMBERS));
    return { ...identify(properties, ref), properties: { ...placeOf(properties), Name: live.Name, TableInput } };
  },

  async find(creation) {
    const { aws, properties } = creation;
    const name = nameFor(creation);
    return (await liveTable(aws, properties, name)) && identify(properties, name);
  },

  async list({ aws, environment: { account } }) {
    const idsIn = (DatabaseName: string) =>
      aws.all(
        glue,
        (NextToken) => new GetTablesCommand({ DatabaseName, NextToken }),
        ({ TableList, NextToken }) => [
          TableList?.map(({ Name = '' }) => identify({ CatalogId: account, DatabaseName }, Name).id),
          NextToken,
        ],
      );
    return (await allFinished((await databaseNames(aws)).map(idsIn))).flat();
  },

  async delete({ aws, ref, properties }) {
    await aws.sendIfExists(glue, new DeleteTableCommand({ ...placeOf(properties), Name: ref }));
  },
});
