import {
  CreateDatabaseCommand,
  Database$,
  type DatabaseInput,
  DatabaseInput$,
  DeleteDatabaseCommand,
  GetDatabaseCommand,
  UpdateDatabaseCommand,
} from '@aws-sdk/client-glue';
import type { Aws } from '../../aws/aws.ts';
import { glue } from '../../aws/services/glue.ts';
import type { Database, Database_DatabaseInput, DatabaseAttribute } from '../../schema/generated/aws-glue.ts';
import { defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { facetsOf } from '../parts/facets.ts';
import type { Creation } from '../provider.ts';
import { databaseNames, nameOf } from './catalog.ts';

const identify = (name: string) => ({ id: name, ref: name, attributes: {} });

function nameFor(creation: Creation<Database>) {
  const { DatabaseName, DatabaseInput } = creation.properties;
  return nameOf(creation, { DatabaseName, 'DatabaseInput.Name': DatabaseInput.Name });
}

const requestFor = ({ CatalogId, DatabaseInput }: Database, Name: string) => ({
  CatalogId,
  DatabaseInput: toApi<DatabaseInput>(DatabaseInput$, { ...DatabaseInput, Name }),
});

async function liveDatabase(aws: Aws, { CatalogId }: Database, Name: string) {
  return (await aws.sendIfExists(glue, new GetDatabaseCommand({ CatalogId, Name })))?.Database;
}

const definition = facetsOf<Database>().together(['DatabaseInput'], async ({ aws, id, properties }) => {
  await aws.send(glue, new UpdateDatabaseCommand({ ...requestFor(properties, id), Name: id }));
});

export const database = defineProvider<Database, DatabaseAttribute>({
  type: 'AWS::Glue::Database',
  // The name is usually nested, where `by: 'name'` would not look it up.
  identity: { by: 'place', within: ['CatalogId'] },
  ref: 'accepted',
  attributes: {},
  replacedBy: ['DatabaseInput.Name'],
  createdWith: ['CatalogId', 'DatabaseInput', 'DatabaseName'],
  facets: [definition],

  async create(creation) {
    const name = nameFor(creation);
    await creation.aws.send(glue, new CreateDatabaseCommand(requestFor(creation.properties, name)));
    return identify(name);
  },

  async read({ aws, id, properties }) {
    const live = await liveDatabase(aws, properties, id);
    if (!live) return undefined;
    const { CatalogId, CreateTime, ...input } = live;
    const DatabaseInput = fromApi<Database_DatabaseInput>(Database$, input);
    return { ...identify(id), properties: { CatalogId, DatabaseName: live.Name, DatabaseInput } };
  },

  async find(creation) {
    const name = nameFor(creation);
    return (await liveDatabase(creation.aws, creation.properties, name)) && identify(name);
  },

  list: ({ aws }) => databaseNames(aws),

  async delete({ aws, id, properties: { CatalogId } }) {
    await aws.sendIfExists(glue, new DeleteDatabaseCommand({ CatalogId, Name: id }));
  },
});
