import {
  CreateRouteResponseCommand,
  DeleteRouteResponseCommand,
  GetRouteResponseCommand,
  GetRouteResponsesCommand,
  UpdateRouteResponseCommand,
} from '@aws-sdk/client-apigatewayv2';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { apiGatewayV2 } from '../../aws/services/api-gateway-v2.ts';
import { own } from '../../core/json.ts';
import type { RouteResponse, RouteResponseAttribute } from '../../schema/generated/aws-apigatewayv2.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import { keysOf, pick, textMap } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { allItems, responseIds } from './apis.ts';
import { clearing, removedKeys } from './maps.ts';
import { routesOf } from './route.ts';

const RESETS = {
  ModelSelectionExpression: '',
  ResponseModels: {},
  ResponseParameters: {},
  RouteResponseKey: KEEP,
} as const;
const SETTINGS = keysOf(RESETS);

type Parent = Pick<RouteResponse, 'ApiId' | 'RouteId'>;

function addressOf(id: string) {
  const [ApiId = '', RouteId = '', RouteResponseId = ''] = id.split('|');
  return { ApiId, RouteId, RouteResponseId };
}

function identify({ ApiId, RouteId }: Parent, live: { RouteResponseId?: string }): Physical<RouteResponseAttribute> {
  const RouteResponseId = present(live.RouteResponseId, "the route response's id");
  return { id: `${ApiId}|${RouteId}|${RouteResponseId}`, ref: RouteResponseId, attributes: { RouteResponseId } };
}

const responsesOf = (aws: Aws, { ApiId, RouteId }: Parent) =>
  allItems(aws, (NextToken) => new GetRouteResponsesCommand({ ApiId, RouteId, NextToken }));

const settings = facetsOf<RouteResponse>().merged(RESETS, async (patch, { aws, id, previous, properties, site }) => {
  const ResponseModels = patch.ResponseModels ? clearing(previous.ResponseModels, patch.ResponseModels) : undefined;
  const live = await aws.send(
    apiGatewayV2,
    new UpdateRouteResponseCommand({ ...patch, ResponseModels, ...addressOf(id) }),
  );
  // Unlike a route's parameters, these have no call that deletes one.
  const removed = removedKeys(previous.ResponseParameters, properties.ResponseParameters);
  const kept = removed.filter((key) => own(live.ResponseParameters, key));
  if (kept.length > 0)
    site.warn(`API Gateway cannot remove a route response's parameters, so it keeps ${kept.join(', ')}.`);
});

export const routeResponse = defineProvider<RouteResponse, RouteResponseAttribute>({
  type: 'AWS::ApiGatewayV2::RouteResponse',
  identity: { by: 'place', within: ['RouteId'] },
  ref: 'accepted',
  attributes: { RouteResponseId: { from: 'accepted' } },
  // No call removes a parameter, so one that left the template is still there, as not required.
  reading: { padded: ['ResponseParameters'] },
  createdWith: ['ApiId', 'RouteId', ...SETTINGS],
  facets: [settings],

  async create({ aws, properties }) {
    const request = { ...properties, ResponseModels: textMap(properties.ResponseModels) };
    return identify(properties, await aws.send(apiGatewayV2, new CreateRouteResponseCommand(request)));
  },

  async read({ aws, id }) {
    const address = addressOf(id);
    const live = await aws.sendIfExists(apiGatewayV2, new GetRouteResponseCommand(address));
    if (!live) return undefined;
    const found = pick(live, SETTINGS) as Partial<RouteResponse>;
    return { ...identify(address, live), properties: { ...found, ...pick(address, ['ApiId', 'RouteId']) } };
  },

  async find({ aws, properties }) {
    const responses = await responsesOf(aws, properties);
    const live = responses.find(({ RouteResponseKey }) => RouteResponseKey === properties.RouteResponseKey);
    return live && identify(properties, live);
  },

  list: ({ aws }) =>
    responseIds(
      aws,
      (ApiId) => routesOf(aws, ApiId),
      async (ApiId, { RouteId = '' }) =>
        (await responsesOf(aws, { ApiId, RouteId })).map((live) => identify({ ApiId, RouteId }, live).id),
    ),

  async delete({ aws, id }) {
    await aws.sendIfExists(apiGatewayV2, new DeleteRouteResponseCommand(addressOf(id)));
  },
});
