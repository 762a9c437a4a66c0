import {
  CreateIntegrationCommand,
  DeleteIntegrationCommand,
  GetApiCommand,
  GetIntegrationCommand,
  GetIntegrationsCommand,
  type Integration as LiveIntegration,
  UpdateIntegrationCommand,
} from '@aws-sdk/client-apigatewayv2';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { apiGatewayV2 } from '../../aws/services/api-gateway-v2.ts';
import { CrowflyError } from '../../core/errors.ts';
import { isObject, keysOfBoth, mapValues, own, sameJson } from '../../core/json.ts';
import type {
  Integration,
  Integration_ResponseParameter,
  IntegrationAttribute,
} from '../../schema/generated/aws-apigatewayv2.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import { keysOf, loosely, pick } from '../parts/shapes.ts';
import type { Change, Physical } from '../provider.ts';
import { allItems, childId, childIds, partsOf } from './apis.ts';
import { clearing } from './maps.ts';

const LONGEST_TIMEOUT = { HTTP: 30_000, WEBSOCKET: 29_000 };

const RESETS = {
  ConnectionId: '',
  ConnectionType: 'INTERNET',
  // Its values include none that means "no conversion".
  ContentHandlingStrategy: KEEP,
  CredentialsArn: '',
  Description: '',
  IntegrationMethod: '',
  IntegrationSubtype: '',
  IntegrationType: KEEP,
  IntegrationUri: '',
  PassthroughBehavior: 'WHEN_NO_MATCH',
  PayloadFormatVersion: '1.0',
  RequestParameters: {},
  RequestTemplates: {},
  ResponseParameters: {},
  TemplateSelectionExpression: '',
  TimeoutInMillis: LONGEST_TIMEOUT.HTTP,
  TlsConfig: {},
} as const;
const SETTINGS = keysOf(RESETS);

/** What AWS may show for a setting that it was not given, beside the setting's reset. */
const OTHER_DEFAULTS: Partial<Integration> = { IntegrationMethod: 'POST', TimeoutInMillis: LONGEST_TIMEOUT.WEBSOCKET };

function addressOf(id: string) {
  const [ApiId, IntegrationId] = partsOf(id);
  return { ApiId, IntegrationId };
}

function identify(apiId: string, live: LiveIntegration): Physical<IntegrationAttribute> {
  const IntegrationId = present(live.IntegrationId, "the integration's id");
  return { id: childId(apiId, IntegrationId), ref: IntegrationId, attributes: { IntegrationId } };
}

export const integrationsOf = (aws: Aws, ApiId: string) =>
  allItems(aws, (NextToken) => new GetIntegrationsCommand({ ApiId, NextToken }));

function mappingEntry(status: string, { Destination, Source }: Integration_ResponseParameter) {
  if (Destination !== undefined && Source !== undefined) return [Destination, Source] as const;
  throw new CrowflyError({
    code: 'incomplete-response-parameter',
    summary: `a response parameter for status ${status} lacks its Destination or its Source`,
    next: "give it both; the Source of a `remove:` mapping is ''.",
  });
}

/** For each status, a template has a list of mappings where the API has a map. */
function responseMappings({ ResponseParameters = {} }: Partial<Integration>) {
  return mapValues(ResponseParameters, ({ ResponseParameters: list = [] }, status) =>
    Object.fromEntries(list.map((mapping) => mappingEntry(status, mapping))),
  );
}

const createRequest = (properties: Integration) => ({
  ...properties,
  ResponseParameters: properties.ResponseParameters && responseMappings(properties),
});

function responseChanges({ previous, properties }: Change<Integration>) {
  const [had, wants] = [responseMappings(previous), responseMappings(properties)];
  // An empty map takes away all of a status's mappings.
  const changesOf = (status: string) => (own(wants, status) ? clearing(own(had, status), own(wants, status)) : {});
  return Object.fromEntries(keysOfBoth(had, wants).map((status) => [status, changesOf(status)]));
}

/** The resets that depend on the kind of API or integration. */
async function particularResets(patch: Partial<Integration>, { aws, id, properties }: Change<Integration>) {
  const resets: Pick<Integration, 'IntegrationMethod' | 'TimeoutInMillis'> = {};
  if (patch.TimeoutInMillis !== undefined && properties.TimeoutInMillis === undefined) {
    const { ProtocolType } = await aws.send(apiGatewayV2, new GetApiCommand({ ApiId: addressOf(id).ApiId }));
    resets.TimeoutInMillis = LONGEST_TIMEOUT[present(ProtocolType, "the API's protocol")];
  }
  const invokesLambda = properties.IntegrationType === 'AWS_PROXY' && !properties.IntegrationSubtype;
  if (patch.IntegrationMethod === '' && invokesLambda) resets.IntegrationMethod = 'POST';
  return resets;
}

const settings = facetsOf<Integration>().merged(RESETS, async (patch, change) => {
  const { aws, id, previous, properties } = change;
  const request = {
    ...patch,
    RequestParameters: patch.RequestParameters && clearing(previous.RequestParameters, patch.RequestParameters),
    RequestTemplates: patch.RequestTemplates && clearing(previous.RequestTemplates, patch.RequestTemplates),
    ResponseParameters: patch.ResponseParameters && responseChanges(change),
    TlsConfig: patch.TlsConfig && { ServerNameToVerify: '', ...patch.TlsConfig },
    ...(await particularResets(patch, change)),
    IntegrationType: properties.IntegrationType,
    // An AWS service integration is checked as a whole: its parameters are replaced, and none may be empty.
    ...(properties.IntegrationSubtype && pick(properties, ['IntegrationSubtype', 'RequestParameters'])),
  };
  await aws.send(apiGatewayV2, new UpdateIntegrationCommand(loosely({ ...request, ...addressOf(id) })));
});

const isBlank = (value: unknown) =>
  value === undefined || value === '' || (isObject(value) && Object.values(value).every(isBlank));

function hasExactly(live: LiveIntegration, properties: Integration): boolean {
  const wanted = createRequest(properties);
  return SETTINGS.every((name) => {
    if (!isBlank(wanted[name])) return sameJson(live[name], wanted[name]);
    return isBlank(live[name]) || live[name] === RESETS[name] || live[name] === OTHER_DEFAULTS[name];
  });
}

export const integration = defineProvider<Integration, IntegrationAttribute>({
  type: 'AWS::ApiGatewayV2::Integration',
  identity: { by: 'assignment' },
  ref: 'accepted',
  attributes: { IntegrationId: { from: 'accepted' } },
  reading: { chosen: ['IntegrationMethod', 'TimeoutInMillis'] },
  createdWith: ['ApiId', ...SETTINGS],
  facets: [settings],

  async create({ aws, properties }) {
    const live = await aws.send(apiGatewayV2, new CreateIntegrationCommand(loosely(createRequest(properties))));
    return identify(properties.ApiId, live);
  },

  async read({ aws, id }) {
    const address = addressOf(id);
    const live = await aws.sendIfExists(apiGatewayV2, new GetIntegrationCommand(address));
    if (!live) return undefined;
    const ResponseParameters =
      live.ResponseParameters &&
      mapValues(live.ResponseParameters, (mappings) => ({
        ResponseParameters: Object.entries(mappings).map(([Destination, Source]) => ({ Destination, Source })),
      }));
    const { ApiId } = address;
    return { ...identify(ApiId, live), properties: { ...pick(live, SETTINGS), ApiId, ResponseParameters } };
  },

  // An integration has no name, tag or token. Its settings are all that there is to know it by.
  async find({ aws, heldByAnother, properties }) {
    return (await integrationsOf(aws, properties.ApiId))
      .filter((live) => !live.ApiGatewayManaged && hasExactly(live, properties))
      .map((live) => identify(properties.ApiId, live))
      .find(({ id }) => !heldByAnother(id));
  },

  list: ({ aws }) =>
    childIds(aws, async (apiId) => (await integrationsOf(aws, apiId)).map(({ IntegrationId }) => IntegrationId)),

  async delete({ aws, id }) {
    await aws.sendIfExists(apiGatewayV2, new DeleteIntegrationCommand(addressOf(id)));
  },
});
