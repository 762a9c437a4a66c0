import { CreateResourceCommand, DeleteResourceCommand, GetResourceCommand } from '@aws-sdk/client-api-gateway';
import { present } from '../../aws/present.ts';
import { apiGateway } from '../../aws/services/api-gateway.ts';
import type { Resource, ResourceAttribute } from '../../schema/generated/aws-apigateway.ts';
import { defineProvider } from '../define.ts';
import { explaining } from '../parts/refusals.ts';
import type { Physical } from '../provider.ts';
import { idsOf, inEveryApi, itsApi, joinedId, partsOf, resourcesOf } from './apis.ts';

function addressOf(id: string) {
  const [restApiId, resourceId] = partsOf(id);
  return { restApiId, resourceId };
}

function identify(restApiId: string, live: { id?: string }): Physical<ResourceAttribute> {
  const ResourceId = present(live.id, "the resource's id");
  return { id: joinedId(restApiId, ResourceId), ref: ResourceId, attributes: { ResourceId } };
}

export const resource = defineProvider<Resource, ResourceAttribute>({
  type: 'AWS::ApiGateway::Resource',
  identity: { by: 'place', within: ['ParentId'] },
  ref: 'accepted',
  attributes: { ResourceId: { from: 'accepted' } },
  createdWith: ['ParentId', 'PathPart', 'RestApiId'],
  facets: [],
  deletedWith: itsApi,

  async create({ aws, properties: { ParentId: parentId, PathPart: pathPart, RestApiId: restApiId } }) {
    const live = await explaining(
      aws.send(apiGateway, new CreateResourceCommand({ restApiId, parentId, pathPart })),
      { message: /already has a variable path part/ },
      {
        code: 'second-path-variable',
        summary: `${pathPart} would be the second path variable under one parent`,
        next: 'keep the old name, or remove the old path in one deploy and add the new one in the next.',
      },
    );
    return identify(restApiId, live);
  },

  async read({ aws, id }) {
    const address = addressOf(id);
    const live = await aws.sendIfExists(apiGateway, new GetResourceCommand(address));
    if (!live) return undefined;
    const properties = { ParentId: live.parentId, PathPart: live.pathPart, RestApiId: address.restApiId };
    return { ...identify(address.restApiId, live), properties };
  },

  async find({ aws, properties: { ParentId, PathPart, RestApiId } }) {
    const all = await resourcesOf(aws, RestApiId);
    const live = all.find(({ parentId, pathPart }) => parentId === ParentId && pathPart === PathPart);
    return live && identify(RestApiId, live);
  },

  list: ({ aws }) =>
    inEveryApi(aws, async (restApiId) => {
      const belowRoot = (await resourcesOf(aws, restApiId)).filter(({ parentId }) => parentId);
      return idsOf(belowRoot).map((id) => joinedId(restApiId, id));
    }),

  async delete({ aws, id }) {
    await aws.sendIfExists(apiGateway, new DeleteResourceCommand(addressOf(id)));
  },
});
