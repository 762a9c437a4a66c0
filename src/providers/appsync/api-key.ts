import {
  CreateApiKeyCommand,
  DeleteApiKeyCommand,
  ListApiKeysCommand,
  UpdateApiKeyCommand,
} from '@aws-sdk/client-appsync';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { appSync } from '../../aws/services/appsync.ts';
import { HOUR, SECOND } from '../../core/clock.ts';
import { arnOf } from '../../core/environment.ts';
import type { ApiKey, ApiKeyAttribute } from '../../schema/generated/aws-appsync.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import type { Context, Creation, Physical } from '../provider.ts';
import { acrossApis } from './apis.ts';

const DEFAULT_LIFE = 7 * 24 * HOUR;

function identify({ environment }: Context, apiId: string, key: string | undefined): Physical<ApiKeyAttribute> {
  const ApiKeyId = present(key, 'the API key');
  const Arn = arnOf(environment, 'appsync', `apis/${apiId}/apikey/${ApiKeyId}`);
  return { id: `${apiId}|${ApiKeyId}`, ref: Arn, attributes: { ApiKey: ApiKeyId, ApiKeyId, Arn } };
}

function addressOf(resourceId: string) {
  const [apiId = '', id = ''] = resourceId.split('|');
  return { apiId, id };
}

function keysOfApi(aws: Aws, apiId: string) {
  return aws.all(
    appSync,
    (nextToken) => new ListApiKeysCommand({ apiId, nextToken, maxResults: 25 }),
    (page) => [page.apiKeys, page.nextToken],
  );
}

/** Whether this create would give a key this expiry, in seconds. AppSync rounds it down to the hour. */
function wouldExpireAt({ aws, properties: { Expires }, since }: Creation<ApiKey>, expires = 0): boolean {
  const [earliest, latest] =
    Expires === undefined
      ? [since + DEFAULT_LIFE, aws.clock.now() + DEFAULT_LIFE]
      : [Expires * SECOND, Expires * SECOND];
  return expires * SECOND > earliest - HOUR && expires * SECOND <= latest;
}

const settings = facetsOf<ApiKey>().merged({ Description: '', Expires: KEEP }, async (patch, { aws, id }) => {
  const request = { ...addressOf(id), description: patch.Description, expires: patch.Expires };
  await aws.send(appSync, new UpdateApiKeyCommand(request));
});

export const apiKey = defineProvider<ApiKey, ApiKeyAttribute>({
  type: 'AWS::AppSync::ApiKey',
  identity: { by: 'assignment' },
  ref: 'accepted',
  attributes: { ApiKey: { from: 'accepted' }, ApiKeyId: { from: 'accepted' }, Arn: { from: 'accepted' } },
  reading: {
    spelling: { Expires: (seconds) => Number(seconds) - (Number(seconds) % (HOUR / SECOND)) },
  },
  createdWith: ['ApiId', 'Description', 'Expires'],
  facets: [settings],

  async create(creation) {
    const { ApiId: apiId, Description: description, Expires: expires } = creation.properties;
    const made = await creation.aws.send(appSync, new CreateApiKeyCommand({ apiId, description, expires }));
    return identify(creation, apiId, made.apiKey?.id);
  },

  async read(resource) {
    const { apiId, id } = addressOf(resource.id);
    const live = (await keysOfApi(resource.aws, apiId)).find((key) => key.id === id);
    if (!live) return undefined;
    const properties = { ApiId: apiId, Description: live.description, Expires: live.expires };
    return { ...identify(resource, apiId, id), properties };
  },

  // A key takes neither a tag nor a token, so it is known by everything that it was made with.
  async find(creation) {
    const { ApiId, Description = '' } = creation.properties;
    return (await keysOfApi(creation.aws, ApiId))
      .filter(({ description, expires }) => (description ?? '') === Description && wouldExpireAt(creation, expires))
      .map(({ id }) => identify(creation, ApiId, id))
      .find(({ id }) => !creation.heldByAnother(id));
  },

  list: (context) =>
    acrossApis(context.aws, async (apiId) =>
      (await keysOfApi(context.aws, apiId)).map(({ id }) => identify(context, apiId, id).id),
    ),

  async delete({ aws, id }) {
    await aws.sendIfExists(appSync, new DeleteApiKeyCommand(addressOf(id)));
  },
});
