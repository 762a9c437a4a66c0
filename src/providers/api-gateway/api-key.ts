import {
  type ApiKey as LiveKey,
  CreateApiKeyCommand,
  CreateApiKeyRequest$,
  DeleteApiKeyCommand,
  GetApiKeyCommand,
  GetApiKeysCommand,
  UpdateApiKeyCommand,
} from '@aws-sdk/client-api-gateway';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { apiGateway } from '../../aws/services/api-gateway.ts';
import type { ApiKey, ApiKeyAttribute } from '../../schema/generated/aws-apigateway.ts';
import { defineProvider } from '../define.ts';
import { toApi } from '../parts/casing.ts';
import { keysOf } from '../parts/shapes.ts';
import { usersTags } from '../parts/tags.ts';
import type { Physical } from '../provider.ts';
import { allItems, idsOf, isOwned, ownedTags, tagsAt } from './apis.ts';
import { converted, type Fields, membersAt, patched, scalar } from './patches.ts';

const FIELDS: Fields<ApiKey> = {
  CustomerId: scalar('/customerId'),
  Description: scalar('/description'),
  Enabled: scalar('/enabled', false),
  StageKeys: converted((keys) => keys.map((key) => `${key.RestApiId}/${key.StageName}`), membersAt('/stages')),
};

function identify(live: LiveKey): Physical<ApiKeyAttribute> {
  const APIKeyId = present(live.id, "the API key's id");
  return { id: APIKeyId, ref: APIKeyId, attributes: { APIKeyId } };
}

const settingsOf = (live: LiveKey): ApiKey => ({
  CustomerId: live.customerId,
  Description: live.description,
  Enabled: live.enabled,
  StageKeys: live.stageKeys?.map((key) => key.split('/')).map(([RestApiId, StageName]) => ({ RestApiId, StageName })),
});

const keysNamed = (aws: Aws, nameQuery?: string) =>
  allItems(aws, (page) => new GetApiKeysCommand({ nameQuery, ...page }));

const settings = patched(FIELDS, {
  replacesBlindly: true,
  read: async ({ aws, id }) => settingsOf(await aws.send(apiGateway, new GetApiKeyCommand({ apiKey: id }))),
  async send(patchOperations, { aws, id }) {
    await aws.send(apiGateway, new UpdateApiKeyCommand({ apiKey: id, patchOperations }));
  },
});

export const apiKey = defineProvider<ApiKey, ApiKeyAttribute>({
  type: 'AWS::ApiGateway::ApiKey',
  identity: { by: 'assignment', property: 'Name', generated: { maxLength: 128 } },
  ref: 'accepted',
  attributes: { APIKeyId: { from: 'accepted' } },
  sensitive: ['Value'],
  createdWith: ['GenerateDistinctId', 'Name', 'Tags', 'Value', ...keysOf(FIELDS)],
  facets: [settings, tagsAt((id) => `/apikeys/${id}`)],

  async create(creation) {
    const request = { Enabled: false, ...creation.properties, Name: creation.name, Tags: ownedTags(creation) };
    return identify(await creation.aws.send(apiGateway, new CreateApiKeyCommand(toApi(CreateApiKeyRequest$, request))));
  },

  async read({ aws, id }) {
    const live = await aws.sendIfExists(apiGateway, new GetApiKeyCommand({ apiKey: id }));
    if (!live) return undefined;
    return { ...identify(live), properties: { ...settingsOf(live), Name: live.name, Tags: usersTags(live.tags) } };
  },

  async find(creation) {
    const live = (await keysNamed(creation.aws, creation.name)).find(isOwned(creation));
    return live && identify(live);
  },

  list: async ({ aws }) => idsOf(await keysNamed(aws)),

  async delete({ aws, id }) {
    await aws.sendIfExists(apiGateway, new DeleteApiKeyCommand({ apiKey: id }));
  },
});
