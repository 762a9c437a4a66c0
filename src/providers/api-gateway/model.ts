import {
  CreateModelCommand,
  CreateModelRequest$,
  DeleteModelCommand,
  GetModelCommand,
  GetModelsCommand,
  UpdateModelCommand,
} from '@aws-sdk/client-api-gateway';
import { apiGateway } from '../../aws/services/api-gateway.ts';
import type { Model, ModelAttribute } from '../../schema/generated/aws-apigateway.ts';
import { defineProvider } from '../define.ts';
import { toApi } from '../parts/casing.ts';
import { parsed } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { allItems, inEveryApi, itsApi, joinedId, partsOf } from './apis.ts';
import { patched, scalar } from './patches.ts';

const ANYTHING = '{}';

function addressOf(id: string) {
  const [restApiId, modelName] = partsOf(id);
  return { restApiId, modelName };
}

function identify({ restApiId, modelName }: ReturnType<typeof addressOf>): Physical<ModelAttribute> {
  return { id: joinedId(restApiId, modelName), ref: modelName, attributes: {} };
}

const settings = patched<Model>(
  { Description: scalar('/description'), Schema: scalar('/schema', ANYTHING) },
  {
    async send(patchOperations, { aws, id }) {
      await aws.send(apiGateway, new UpdateModelCommand({ ...addressOf(id), patchOperations }));
    },
  },
);

export const model = defineProvider<Model, ModelAttribute>({
  type: 'AWS::ApiGateway::Model',
  identity: { by: 'name', property: 'Name', generated: { maxLength: 64, separator: '' }, within: ['RestApiId'] },
  ref: 'accepted',
  attributes: {},
  createdWith: ['ContentType', 'Name', 'RestApiId', ...settings.properties],
  facets: [settings],
  deletedWith: itsApi,

  async create({ aws, name, properties }) {
    const request = { Schema: ANYTHING, ...properties, Name: name };
    await aws.send(apiGateway, new CreateModelCommand(toApi(CreateModelRequest$, request)));
    return identify({ restApiId: properties.RestApiId, modelName: name });
  },

  async read({ aws, id, properties: { Schema: written } }) {
    const address = addressOf(id);
    const live = await aws.sendIfExists(apiGateway, new GetModelCommand(address));
    if (!live) return undefined;
    const properties = {
      RestApiId: address.restApiId,
      Name: live.name,
      ContentType: live.contentType,
      Description: live.description,
      Schema: typeof written === 'string' ? live.schema : parsed(live.schema),
    };
    return { ...identify(address), properties };
  },

  async find({ aws, name, properties }) {
    const address = { restApiId: properties.RestApiId, modelName: name };
    return (await aws.sendIfExists(apiGateway, new GetModelCommand(address))) && identify(address);
  },

  list: ({ aws }) =>
    inEveryApi(aws, async (restApiId) => {
      const models = await allItems(aws, (page) => new GetModelsCommand({ restApiId, ...page }));
      return models.map(({ name = '' }) => joinedId(restApiId, name));
    }),

  async delete({ aws, id }) {
    await aws.sendIfExists(apiGateway, new DeleteModelCommand(addressOf(id)));
  },
});
