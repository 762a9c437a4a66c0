import {
  CreateRouteCommand,
  DeleteRouteCommand,
  DeleteRouteRequestParameterCommand,
  GetRouteCommand,
  GetRoutesCommand,
  type ParameterConstraints,
  UpdateRouteCommand,
} from '@aws-sdk/client-apigatewayv2';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { apiGatewayV2 } from '../../aws/services/api-gateway-v2.ts';
import type { Route, RouteAttribute } from '../../schema/generated/aws-apigatewayv2.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import { keysOf, loosely, pick, textMap, unlessEmpty } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { allItems, childId, childIds, partsOf } from './apis.ts';
import { clearing, removedKeys, settingsMap } from './maps.ts';

const RESETS = {
  ApiKeyRequired: false,
  AuthorizationScopes: [] as string[],
  AuthorizationType: 'NONE',
  AuthorizerId: '',
  ModelSelectionExpression: '',
  OperationName: '',
  RequestModels: {},
  RequestParameters: {},
  RouteKey: KEEP,
  RouteResponseSelectionExpression: '',
  Target: '',
} as const;
const SETTINGS = keysOf(RESETS);

function addressOf(id: string) {
  const [ApiId, RouteId] = partsOf(id);
  return { ApiId, RouteId };
}

function identify(apiId: string, live: { RouteId?: string }): Physical<RouteAttribute> {
  const RouteId = present(live.RouteId, "the route's id");
  return { id: childId(apiId, RouteId), ref: RouteId, attributes: { RouteId } };
}

export const routesOf = (aws: Aws, ApiId: string) =>
  allItems(aws, (NextToken) => new GetRoutesCommand({ ApiId, NextToken }));

const settings = facetsOf<Route>().merged(RESETS, async (patch, { aws, id, previous, properties }) => {
  const address = addressOf(id);
  for (const RequestParameterKey of removedKeys(previous.RequestParameters, properties.RequestParameters)) {
    await aws.sendIfExists(apiGatewayV2, new DeleteRouteRequestParameterCommand({ ...address, RequestParameterKey }));
  }
  const request = {
    ...patch,
    // An authorizer is checked against the type in the same request.
    AuthorizationType: patch.AuthorizationType ?? (patch.AuthorizerId ? properties.AuthorizationType : undefined),
    RequestModels: patch.RequestModels ? clearing(previous.RequestModels, patch.RequestModels) : undefined,
    RequestParameters: unlessEmpty(settingsMap<ParameterConstraints>(patch.RequestParameters)),
  };
  if (Object.values(request).every((value) => value === undefined)) return;
  await aws.send(apiGatewayV2, new UpdateRouteCommand(loosely({ ...request, ...address })));
});

export const route = defineProvider<Route, RouteAttribute>({
  type: 'AWS::ApiGatewayV2::Route',
  identity: { by: 'place', within: ['ApiId'] },
  ref: 'accepted',
  attributes: { RouteId: { from: 'accepted' } },
  servedBy: 'ApiId',
  createdWith: ['ApiId', ...SETTINGS],
  facets: [settings],

  async create({ aws, properties }) {
    const request = {
      ...properties,
      RequestModels: textMap(properties.RequestModels),
      RequestParameters: settingsMap<ParameterConstraints>(properties.RequestParameters),
    };
    return identify(properties.ApiId, await aws.send(apiGatewayV2, new CreateRouteCommand(loosely(request))));
  },

  async read({ aws, id }) {
    const address = addressOf(id);
    const live = await aws.sendIfExists(apiGatewayV2, new GetRouteCommand(address));
    const { ApiId } = address;
    return live && { ...identify(ApiId, live), properties: { ...(pick(live, SETTINGS) as Partial<Route>), ApiId } };
  },

  async find({ aws, properties: { ApiId, RouteKey } }) {
    const live = (await routesOf(aws, ApiId)).find((candidate) => candidate.RouteKey === RouteKey);
    return live && identify(ApiId, live);
  },

  list: ({ aws }) => childIds(aws, async (apiId) => (await routesOf(aws, apiId)).map(({ RouteId }) => RouteId)),

  async delete({ aws, id }) {
    await aws.sendIfExists(apiGatewayV2, new DeleteRouteCommand(addressOf(id)));
  },
});
