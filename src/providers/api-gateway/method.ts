import {
  DeleteMethodCommand,
  GetMethodCommand,
  Integration$,
  IntegrationResponse$,
  type Method as LiveMethod,
  Method$,
  MethodResponse$,
  PutMethodCommand,
  PutMethodRequest$,
  UpdateMethodCommand,
} from '@aws-sdk/client-api-gateway';
import { apiGateway } from '../../aws/services/api-gateway.ts';
import type { Method, Method_Integration, MethodAttribute } from '../../schema/generated/aws-apigateway.ts';
import { defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { keysOf, pick } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { inEveryApi, itsApi, joinedId, resourcesOf } from './apis.ts';
import { addressOf, detachIntegration, integration, methodResponses, requiredFlags } from './method-parts.ts';
import { converted, entries, type Fields, membersAt, patched, scalar } from './patches.ts';

const FIELDS: Fields<Method> = {
  ApiKeyRequired: scalar('/apiKeyRequired', false),
  AuthorizationType: scalar('/authorizationType', 'NONE'),
  AuthorizerId: scalar('/authorizerId'),
  AuthorizationScopes: membersAt('/authorizationScopes'),
  OperationName: scalar('/operationName'),
  RequestModels: entries('/requestModels', 'add'),
  RequestParameters: converted(requiredFlags, entries('/requestParameters', 'add')),
  RequestValidatorId: scalar('/requestValidatorId'),
};
const SETTINGS = keysOf(FIELDS);

function identify(id: string): Physical<MethodAttribute> {
  return { id, ref: id, attributes: {} };
}

const idOf = ({ RestApiId, ResourceId, HttpMethod }: Method) =>
  joinedId(RestApiId, ResourceId, HttpMethod.toUpperCase());

const settingsOf = (live: LiveMethod) => pick(fromApi<Method>(Method$, live), SETTINGS);

function integrationOf({ methodIntegration }: LiveMethod): Method_Integration | undefined {
  if (!methodIntegration) return undefined;
  const { httpMethod, integrationResponses = {}, ...settings } = methodIntegration;
  return {
    ...fromApi<Method_Integration>(Integration$, settings),
    IntegrationHttpMethod: httpMethod,
    IntegrationResponses: Object.values(integrationResponses).map((response) =>
      fromApi(IntegrationResponse$, response),
    ),
  };
}

const settings = patched(FIELDS, {
  read: async ({ aws, id }) => settingsOf(await aws.send(apiGateway, new GetMethodCommand(addressOf(id)))),
  async send(patchOperations, { aws, id }) {
    await aws.send(apiGateway, new UpdateMethodCommand({ ...addressOf(id), patchOperations }));
  },
});

export const method = defineProvider<Method, MethodAttribute>({
  type: 'AWS::ApiGateway::Method',
  identity: { by: 'place', within: ['ResourceId'] },
  ref: 'ready',
  attributes: {},
  createdWith: ['HttpMethod', 'ResourceId', 'RestApiId', ...SETTINGS],
  facets: [detachIntegration, settings, methodResponses, integration],
  // A VPC link cannot be deleted while a method names it.
  deletedWith: (properties) => (properties.Integration?.ConnectionId ? undefined : itsApi(properties)),

  async create({ aws, properties }) {
    const { AuthorizationType = 'NONE', RequestParameters } = properties;
    const id = idOf(properties);
    const request = {
      ...pick(properties, SETTINGS),
      ...addressOf(id),
      AuthorizationType,
      RequestParameters: RequestParameters && requiredFlags(RequestParameters),
    };
    await aws.send(apiGateway, new PutMethodCommand(toApi(PutMethodRequest$, request)));
    return identify(id);
  },

  async read({ aws, id }) {
    const address = addressOf(id);
    const live = await aws.sendIfExists(apiGateway, new GetMethodCommand(address));
    if (!live) return undefined;
    return {
      ...identify(id),
      properties: {
        ...settingsOf(live),
        RestApiId: address.restApiId,
        ResourceId: address.resourceId,
        HttpMethod: address.httpMethod,
        Integration: integrationOf(live),
        MethodResponses: Object.values(live.methodResponses ?? {}).map((response) =>
          fromApi(MethodResponse$, response),
        ),
      },
    };
  },

  async find({ aws, properties }) {
    const id = idOf(properties);
    return (await aws.sendIfExists(apiGateway, new GetMethodCommand(addressOf(id)))) && identify(id);
  },

  list: ({ aws }) =>
    inEveryApi(aws, async (restApiId) =>
      (await resourcesOf(aws, restApiId)).flatMap(({ id = '', resourceMethods = {} }) =>
        Object.keys(resourceMethods).map((httpMethod) => joinedId(restApiId, id, httpMethod)),
      ),
    ),

  async delete({ aws, id }) {
    await aws.sendIfExists(apiGateway, new DeleteMethodCommand(addressOf(id)));
  },
});
