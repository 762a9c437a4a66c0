import {
  CreateAuthorizerCommand,
  DeleteAuthorizerCommand,
  GetAuthorizerCommand,
  GetAuthorizersCommand,
  UpdateAuthorizerCommand,
} from '@aws-sdk/client-apigatewayv2';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { apiGatewayV2 } from '../../aws/services/api-gateway-v2.ts';
import { allFinished } from '../../core/collections.ts';
import type { Authorizer, AuthorizerAttribute } from '../../schema/generated/aws-apigatewayv2.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import { keysOf, loosely, pick } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { allItems, apiIds } from './apis.ts';

const RESETS = {
  AuthorizerCredentialsArn: '',
  AuthorizerPayloadFormatVersion: KEEP,
  AuthorizerResultTtlInSeconds: 0,
  AuthorizerType: KEEP,
  AuthorizerUri: KEEP,
  EnableSimpleResponses: false,
  IdentitySource: [] as string[],
  IdentityValidationExpression: '',
  JwtConfiguration: KEEP,
  Name: KEEP,
} as const;
const SETTINGS = keysOf(RESETS);

/** Cloud Control puts an authorizer's own id first. */
function addressOf(id: string) {
  const [AuthorizerId = '', ApiId = ''] = id.split('|');
  return { ApiId, AuthorizerId };
}

function identify(apiId: string, live: { AuthorizerId?: string }): Physical<AuthorizerAttribute> {
  const AuthorizerId = present(live.AuthorizerId, "the authorizer's id");
  return { id: `${AuthorizerId}|${apiId}`, ref: AuthorizerId, attributes: { AuthorizerId } };
}

const authorizersOf = (aws: Aws, ApiId: string) =>
  allItems(aws, (NextToken) => new GetAuthorizersCommand({ ApiId, NextToken }));

const settings = facetsOf<Authorizer>().merged(RESETS, async (patch, { aws, id, properties }) => {
  // A new type takes its settings whole, and refuses those of the old type even when they are empty.
  const request = patch.AuthorizerType ? { IdentitySource: [], ...pick(properties, SETTINGS) } : patch;
  await aws.send(apiGatewayV2, new UpdateAuthorizerCommand(loosely({ ...request, ...addressOf(id) })));
});

export const authorizer = defineProvider<Authorizer, AuthorizerAttribute>({
  type: 'AWS::ApiGatewayV2::Authorizer',
  identity: { by: 'place', within: ['ApiId'] },
  ref: 'accepted',
  attributes: { AuthorizerId: { from: 'accepted' } },
  reading: { chosen: ['AuthorizerResultTtlInSeconds'] },
  createdWith: ['ApiId', ...SETTINGS],
  facets: [settings],

  async create({ aws, properties }) {
    const command = new CreateAuthorizerCommand(loosely({ IdentitySource: [], ...properties }));
    return identify(properties.ApiId, await aws.send(apiGatewayV2, command));
  },

  async read({ aws, id }) {
    const address = addressOf(id);
    const live = await aws.sendIfExists(apiGatewayV2, new GetAuthorizerCommand(address));
    const { ApiId } = address;
    return live && { ...identify(ApiId, live), properties: { ...pick(live, SETTINGS), ApiId } };
  },

  async find({ aws, properties: { ApiId, Name } }) {
    const live = (await authorizersOf(aws, ApiId)).find((candidate) => candidate.Name === Name);
    return live && identify(ApiId, live);
  },

  async list({ aws }) {
    const idsIn = async (apiId: string) => (await authorizersOf(aws, apiId)).map((live) => identify(apiId, live).id);
    return (await allFinished((await apiIds(aws)).map(idsIn))).flat();
  },

  async delete({ aws, id }) {
    await aws.sendIfExists(apiGatewayV2, new DeleteAuthorizerCommand(addressOf(id)));
  },
});
