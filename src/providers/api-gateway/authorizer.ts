import {
  type Authorizer as LiveAuthorizer,
  Authorizer$,
  CreateAuthorizerCommand,
  CreateAuthorizerRequest$,
  DeleteAuthorizerCommand,
  GetAuthorizerCommand,
  GetAuthorizersCommand,
  UpdateAuthorizerCommand,
} from '@aws-sdk/client-api-gateway';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { apiGateway } from '../../aws/services/api-gateway.ts';
import type { Authorizer, AuthorizerAttribute } from '../../schema/generated/aws-apigateway.ts';
import { defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { KEEP } from '../parts/facets.ts';
import { keysOf, pick } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { allItems, idsOf, inEveryApi, itsApi, joinedId, partsOf } from './apis.ts';
import { type Fields, membersAt, patched, scalar } from './patches.ts';

const FIELDS: Fields<Authorizer> = {
  Type: scalar('/type', KEEP),
  AuthType: scalar('/authType'),
  AuthorizerCredentials: scalar('/authorizerCredentials'),
  AuthorizerResultTtlInSeconds: scalar('/authorizerResultTtlInSeconds', 300),
  AuthorizerUri: scalar('/authorizerUri'),
  IdentitySource: scalar('/identitySource'),
  IdentityValidationExpression: scalar('/identityValidationExpression'),
  Name: scalar('/name', KEEP),
  ProviderARNs: membersAt('/providerARNs'),
};
const SETTINGS = keysOf(FIELDS);

function addressOf(id: string) {
  const [restApiId, authorizerId] = partsOf(id);
  return { restApiId, authorizerId };
}

function identify(restApiId: string, live: LiveAuthorizer): Physical<AuthorizerAttribute> {
  const AuthorizerId = present(live.id, "the authorizer's id");
  return { id: joinedId(restApiId, AuthorizerId), ref: AuthorizerId, attributes: { AuthorizerId } };
}

const settingsOf = (live: LiveAuthorizer) => pick(fromApi<Authorizer>(Authorizer$, live), SETTINGS);

const authorizersOf = (aws: Aws, restApiId: string) =>
  allItems(aws, (page) => new GetAuthorizersCommand({ restApiId, ...page }));

const settings = patched(FIELDS, {
  replacesBlindly: true,
  read: async ({ aws, id }) => settingsOf(await aws.send(apiGateway, new GetAuthorizerCommand(addressOf(id)))),
  async send(patchOperations, { aws, id }) {
    await aws.send(apiGateway, new UpdateAuthorizerCommand({ ...addressOf(id), patchOperations }));
  },
});

export const authorizer = defineProvider<Authorizer, AuthorizerAttribute>({
  type: 'AWS::ApiGateway::Authorizer',
  // Its name is unique in the API, but can change.
  identity: { by: 'place', within: ['RestApiId'] },
  ref: 'accepted',
  attributes: { AuthorizerId: { from: 'accepted' } },
  viaCloudControl: ['JwtConfiguration'],
  createdWith: ['RestApiId', ...SETTINGS],
  facets: [settings],
  deletedWith: itsApi,

  async create({ aws, properties }) {
    const command = new CreateAuthorizerCommand(toApi(CreateAuthorizerRequest$, properties));
    return identify(properties.RestApiId, await aws.send(apiGateway, command));
  },

  async read({ aws, id }) {
    const address = addressOf(id);
    const live = await aws.sendIfExists(apiGateway, new GetAuthorizerCommand(address));
    const { restApiId: RestApiId } = address;
    return live && { ...identify(RestApiId, live), properties: { ...settingsOf(live), RestApiId } };
  },

  async find({ aws, properties: { Name, RestApiId } }) {
    const live = (await authorizersOf(aws, RestApiId)).find(({ name }) => name === Name);
    return live && identify(RestApiId, live);
  },

  list: ({ aws }) =>
    inEveryApi(aws, async (restApiId) =>
      idsOf(await authorizersOf(aws, restApiId)).map((id) => joinedId(restApiId, id)),
    ),

  async delete({ aws, id }) {
    await aws.sendIfExists(apiGateway, new DeleteAuthorizerCommand(addressOf(id)));
  },
});
