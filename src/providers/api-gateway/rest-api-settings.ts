// A REST API's own settings: as a request, as they are read back, and as patches.
import {
  type CreateRestApiRequest,
  CreateRestApiRequest$,
  GetRestApiCommand,
  type PatchOperation,
  type RestApi as LiveApi,
  RestApi$,
  UpdateRestApiCommand,
} from '@aws-sdk/client-api-gateway';
import { apiGateway } from '../../aws/services/api-gateway.ts';
import type { RestApi, RestApi_EndpointConfiguration } from '../../schema/generated/aws-apigateway.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { KEEP } from '../parts/facets.ts';
import { keysOf, parsed, pick } from '../parts/shapes.ts';
import type { Change, Progress } from '../provider.ts';
import { converted, escaped, type Field, type Fields, members, membersAt, nested, patched, scalar } from './patches.ts';

/** Templates may write a media type as it stands in a patch's path. */
const mediaTypes = (types: string[]) => types.map((type) => type.replaceAll('~1', '/'));

const endpointType: Field<string[]> = ({ wants: [wanted = 'EDGE'] = [], live: [current = 'EDGE'] = [] }) =>
  wanted === current ? [] : [{ op: 'replace', path: `/endpointConfiguration/types/${current}`, value: wanted }];

const isPrivate = ({ EndpointConfiguration }: RestApi) => EndpointConfiguration?.Types?.[0] === 'PRIVATE';

/** Two defaults depend on whether the API is private. */
const fieldsOf = (api: RestApi): Fields<RestApi> => ({
  ApiKeySourceType: scalar('/apiKeySource', 'HEADER'),
  BinaryMediaTypes: converted(
    mediaTypes,
    members((type) => ({ path: `/binaryMediaTypes/${escaped(type)}` })),
  ),
  Description: scalar('/description'),
  DisableExecuteApiEndpoint: scalar('/disableExecuteApiEndpoint', false),
  EndpointAccessMode: scalar('/endpointAccessMode'),
  EndpointConfiguration: nested<RestApi_EndpointConfiguration>({
    Types: endpointType,
    IpAddressType: scalar('/endpointConfiguration/ipAddressType', isPrivate(api) ? 'dualstack' : 'ipv4'),
    VpcEndpointIds: membersAt('/endpointConfiguration/vpcEndpointIds'),
  }),
  MinimumCompressionSize: scalar('/minimumCompressionSize'),
  Name: scalar('/name', KEEP),
  Policy: scalar('/policy'),
  SecurityPolicy: scalar('/securityPolicy', isPrivate(api) ? 'TLS_1_2' : 'TLS_1_0'),
});

export const SETTINGS = keysOf(fieldsOf({}));

export function settingsRequest(properties: RestApi): CreateRestApiRequest {
  const { ApiKeySourceType, BinaryMediaTypes, ...others } = pick(properties, [...SETTINGS, 'CloneFrom']);
  return toApi(CreateRestApiRequest$, {
    ...others,
    apiKeySource: ApiKeySourceType,
    binaryMediaTypes: BinaryMediaTypes && mediaTypes(BinaryMediaTypes),
  });
}

/** API Gateway gives a policy as the inside of a JSON string: its quotes are escaped. */
const policyOf = (policy: string | undefined) =>
  parsed(policy && /^[^"]*\\"/.test(policy) ? String(JSON.parse(`"${policy}"`)) : policy);

export const settingsOf = (live: LiveApi): RestApi => ({
  ...pick(fromApi<RestApi>(RestApi$, live), SETTINGS),
  ApiKeySourceType: live.apiKeySource,
  Policy: policyOf(live.policy),
});

export const isAvailable = ({ apiStatus = 'AVAILABLE' }: LiveApi) => apiStatus === 'AVAILABLE';

async function send(patchOperations: PatchOperation[], { aws, id }: Change<RestApi>): Promise<Progress> {
  return {
    ready: isAvailable(await aws.send(apiGateway, new UpdateRestApiCommand({ restApiId: id, patchOperations }))),
  };
}

const read = async ({ aws, id }: Change<RestApi>) =>
  settingsOf(await aws.send(apiGateway, new GetRestApiCommand({ restApiId: id })));

export const settings = {
  properties: SETTINGS,
  apply: (change: Change<RestApi>) => patched(fieldsOf(change.properties), { read, send }).apply(change),
};

/** Puts the template's settings over those of `live`, and removes none. */
export async function impose(change: Change<RestApi>, live: LiveApi): Promise<Progress> {
  const operations = nested(fieldsOf(change.properties))({ wants: change.properties, live: settingsOf(live) });
  return operations.length > 0 ? send(operations, change) : { ready: isAvailable(live) };
}
