import {
  CreateModelCommand,
  DeleteModelCommand,
  GetModelCommand,
  GetModelsCommand,
  UpdateModelCommand,
} from '@aws-sdk/client-apigatewayv2';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { apiGatewayV2 } from '../../aws/services/api-gateway-v2.ts';
import type { Model, ModelAttribute } from '../../schema/generated/aws-apigatewayv2.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import { keysOf, parsed, pick, text, textIfGiven } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { allItems, childId, childIds, partsOf } from './apis.ts';

const RESETS = { ContentType: KEEP, Description: '', Name: KEEP, Schema: KEEP } as const;
const SETTINGS = keysOf(RESETS);

function addressOf(id: string) {
  const [ApiId, ModelId] = partsOf(id);
  return { ApiId, ModelId };
}

function identify(apiId: string, live: { ModelId?: string }): Physical<ModelAttribute> {
  const ModelId = present(live.ModelId, "the model's id");
  return { id: childId(apiId, ModelId), ref: ModelId, attributes: { ModelId } };
}

const modelsOf = (aws: Aws, ApiId: string) => allItems(aws, (NextToken) => new GetModelsCommand({ ApiId, NextToken }));

const settings = facetsOf<Model>().merged(RESETS, async (patch, { aws, id }) => {
  await aws.send(
    apiGatewayV2,
    new UpdateModelCommand({ ...patch, Schema: textIfGiven(patch.Schema), ...addressOf(id) }),
  );
});

export const model = defineProvider<Model, ModelAttribute>({
  type: 'AWS::ApiGatewayV2::Model',
  identity: { by: 'place', within: ['ApiId'] },
  ref: 'accepted',
  attributes: { ModelId: { from: 'accepted' } },
  createdWith: ['ApiId', ...SETTINGS],
  facets: [settings],

  async create({ aws, properties }) {
    const command = new CreateModelCommand({ ...properties, Schema: text(properties.Schema) });
    return identify(properties.ApiId, await aws.send(apiGatewayV2, command));
  },

  async read({ aws, id, properties }) {
    const address = addressOf(id);
    const live = await aws.sendIfExists(apiGatewayV2, new GetModelCommand(address));
    if (!live) return undefined;
    const Schema = typeof properties.Schema === 'string' ? live.Schema : parsed(live.Schema);
    const { ApiId } = address;
    return { ...identify(ApiId, live), properties: { ...pick(live, SETTINGS), ApiId, Schema } };
  },

  async find({ aws, properties: { ApiId, Name } }) {
    const live = (await modelsOf(aws, ApiId)).find((candidate) => candidate.Name === Name);
    return live && identify(ApiId, live);
  },

  list: ({ aws }) => childIds(aws, async (apiId) => (await modelsOf(aws, apiId)).map(({ ModelId }) => ModelId)),

  async delete({ aws, id }) {
    await aws.sendIfExists(apiGatewayV2, new DeleteModelCommand(addressOf(id)));
  },
});
