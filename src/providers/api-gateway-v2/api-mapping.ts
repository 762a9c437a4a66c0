import {
  CreateApiMappingCommand,
  DeleteApiMappingCommand,
  GetApiMappingCommand,
  GetApiMappingsCommand,
  UpdateApiMappingCommand,
} from '@aws-sdk/client-apigatewayv2';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { apiGatewayV2 } from '../../aws/services/api-gateway-v2.ts';
import { allFinished } from '../../core/collections.ts';
import type { ApiMapping, ApiMappingAttribute } from '../../schema/generated/aws-apigatewayv2.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import { keysOf, pick } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { allItems } from './apis.ts';
import { domainNames } from './domain-name.ts';

const RESETS = { ApiId: KEEP, ApiMappingKey: '', Stage: KEEP } as const;
const SETTINGS = keysOf(RESETS);

/** Cloud Control puts a mapping's own id first. */
function addressOf(id: string) {
  const [ApiMappingId = '', DomainName = ''] = id.split('|');
  return { ApiMappingId, DomainName };
}

function identify(domain: string, live: { ApiMappingId?: string }): Physical<ApiMappingAttribute> {
  const ApiMappingId = present(live.ApiMappingId, "the mapping's id");
  return { id: `${ApiMappingId}|${domain}`, ref: ApiMappingId, attributes: { ApiMappingId } };
}

const mappingsOf = (aws: Aws, DomainName: string) =>
  allItems(aws, (NextToken) => new GetApiMappingsCommand({ DomainName, NextToken }));

const settings = facetsOf<ApiMapping>().merged(RESETS, async (patch, { aws, id, properties: { ApiId, Stage } }) => {
  await aws.send(apiGatewayV2, new UpdateApiMappingCommand({ ...patch, ApiId, Stage, ...addressOf(id) }));
});

export const apiMapping = defineProvider<ApiMapping, ApiMappingAttribute>({
  type: 'AWS::ApiGatewayV2::ApiMapping',
  identity: { by: 'place', within: ['DomainName'] },
  ref: 'accepted',
  attributes: { ApiMappingId: { from: 'accepted' } },
  servedBy: 'DomainName',
  // It may name its stage as plain text, and a stage that is mapped cannot be deleted.
  deleteBefore: ['AWS::ApiGatewayV2::Stage'],
  createdWith: ['DomainName', ...SETTINGS],
  facets: [settings],

  async create({ aws, properties }) {
    return identify(properties.DomainName, await aws.send(apiGatewayV2, new CreateApiMappingCommand(properties)));
  },

  async read({ aws, id }) {
    const address = addressOf(id);
    const live = await aws.sendIfExists(apiGatewayV2, new GetApiMappingCommand(address));
    const { DomainName } = address;
    return live && { ...identify(DomainName, live), properties: { ...pick(live, SETTINGS), DomainName } };
  },

  async find({ aws, properties: { ApiMappingKey = '', DomainName } }) {
    const live = (await mappingsOf(aws, DomainName)).find((mapping) => (mapping.ApiMappingKey ?? '') === ApiMappingKey);
    return live && identify(DomainName, live);
  },

  async list({ aws }) {
    const idsOn = async (domain: string) => (await mappingsOf(aws, domain)).map((live) => identify(domain, live).id);
    return (await allFinished((await domainNames(aws)).map(idsOn))).flat();
  },

  async delete({ aws, id }) {
    await aws.sendIfExists(apiGatewayV2, new DeleteApiMappingCommand(addressOf(id)));
  },
});
