import {
  CreateIntegrationResponseCommand,
  DeleteIntegrationResponseCommand,
  GetIntegrationResponseCommand,
  GetIntegrationResponsesCommand,
  UpdateIntegrationResponseCommand,
} from '@aws-sdk/client-apigatewayv2';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { apiGatewayV2 } from '../../aws/services/api-gateway-v2.ts';
import type { IntegrationResponse, IntegrationResponseAttribute } from '../../schema/generated/aws-apigatewayv2.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import { keysOf, loosely, pick, textMap } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { allItems, responseIds } from './apis.ts';
import { integrationsOf } from './integration.ts';
import { clearing } from './maps.ts';

const RESETS = {
  // Its values include none that means "no conversion".
  ContentHandlingStrategy: KEEP,
  IntegrationResponseKey: KEEP,
  ResponseParameters: {},
  ResponseTemplates: {},
  TemplateSelectionExpression: '',
} as const;
const SETTINGS = keysOf(RESETS);

type Parent = Pick<IntegrationResponse, 'ApiId' | 'IntegrationId'>;

function addressOf(id: string) {
  const [ApiId = '', IntegrationId = '', IntegrationResponseId = ''] = id.split('|');
  return { ApiId, IntegrationId, IntegrationResponseId };
}

function identify(parent: Parent, live: { IntegrationResponseId?: string }): Physical<IntegrationResponseAttribute> {
  const ref = present(live.IntegrationResponseId, "the integration response's id");
  return { id: `${parent.ApiId}|${parent.IntegrationId}|${ref}`, ref, attributes: { IntegrationResponseId: ref } };
}

const responsesOf = (aws: Aws, { ApiId, IntegrationId }: Parent) =>
  allItems(aws, (NextToken) => new GetIntegrationResponsesCommand({ ApiId, IntegrationId, NextToken }));

const settings = facetsOf<IntegrationResponse>().merged(RESETS, async (patch, { aws, id, previous }) => {
  const { ResponseParameters: parameters, ResponseTemplates: templates } = patch;
  const request = {
    ...patch,
    ResponseParameters: parameters ? clearing(previous.ResponseParameters, parameters) : undefined,
    ResponseTemplates: templates ? clearing(previous.ResponseTemplates, templates) : undefined,
  };
  await aws.send(apiGatewayV2, new UpdateIntegrationResponseCommand(loosely({ ...request, ...addressOf(id) })));
});

export const integrationResponse = defineProvider<IntegrationResponse, IntegrationResponseAttribute>({
  type: 'AWS::ApiGatewayV2::IntegrationResponse',
  identity: { by: 'place', within: ['IntegrationId'] },
  ref: 'accepted',
  attributes: { IntegrationResponseId: { from: 'accepted' } },
  createdWith: ['ApiId', 'IntegrationId', ...SETTINGS],
  facets: [settings],

  async create({ aws, properties }) {
    const request = {
      ...properties,
      ResponseParameters: textMap(properties.ResponseParameters),
      ResponseTemplates: textMap(properties.ResponseTemplates),
    };
    return identify(properties, await aws.send(apiGatewayV2, new CreateIntegrationResponseCommand(loosely(request))));
  },

  async read({ aws, id }) {
    const address = addressOf(id);
    const live = await aws.sendIfExists(apiGatewayV2, new GetIntegrationResponseCommand(address));
    const parent = pick(address, ['ApiId', 'IntegrationId']);
    return live && { ...identify(parent, live), properties: { ...pick(live, SETTINGS), ...parent } };
  },

  async find({ aws, properties }) {
    const responses = await responsesOf(aws, properties);
    const live = responses.find(({ IntegrationResponseKey: key }) => key === properties.IntegrationResponseKey);
    return live && identify(properties, live);
  },

  list: ({ aws }) =>
    responseIds(
      aws,
      (ApiId) => integrationsOf(aws, ApiId),
      async (ApiId, { IntegrationId = '' }) =>
        (await responsesOf(aws, { ApiId, IntegrationId })).map((live) => identify({ ApiId, IntegrationId }, live).id),
    ),

  async delete({ aws, id }) {
    await aws.sendIfExists(apiGatewayV2, new DeleteIntegrationResponseCommand(addressOf(id)));
  },
});
