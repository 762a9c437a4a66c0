import {
  CreateCacheSubnetGroupCommand,
  DeleteCacheSubnetGroupCommand,
  DescribeCacheSubnetGroupsCommand,
  ModifyCacheSubnetGroupCommand,
} from '@aws-sdk/client-elasticache';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { elastiCache } from '../../aws/services/elasticache.ts';
import type { SubnetGroup } from '../../schema/generated/aws-elasticache.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { unlessEmpty } from '../parts/shapes.ts';
import { tagList } from '../parts/tags.ts';
import { cacheTags, readTags } from './tags.ts';

const identify = (name: string) => ({ id: name.toLowerCase(), ref: name.toLowerCase(), attributes: {} });

export const describeSubnetGroups = (aws: Aws, name?: string) =>
  aws.all(
    elastiCache,
    (Marker) => new DescribeCacheSubnetGroupsCommand({ CacheSubnetGroupName: name?.toLowerCase(), Marker }),
    (page) => [page.CacheSubnetGroups, page.Marker],
  );

const inputOf = (name: string, { Description, SubnetIds }: SubnetGroup) => ({
  CacheSubnetGroupName: name.toLowerCase(),
  CacheSubnetGroupDescription: Description,
  SubnetIds,
});

const settings = facetsOf<SubnetGroup>().together(['Description', 'SubnetIds'], async ({ aws, id, properties }) => {
  const call = aws.send(elastiCache, new ModifyCacheSubnetGroupCommand(inputOf(id, properties)));
  await tolerating(call, 'InvalidParameterCombinationException', /No modifications were requested/);
});

export const subnetGroup = defineProvider<SubnetGroup, never>({
  type: 'AWS::ElastiCache::SubnetGroup',
  identity: { by: 'name', property: 'CacheSubnetGroupName', generated: { maxLength: 255, lowerCase: true } },
  ref: 'accepted',
  attributes: {},
  createdWith: ['CacheSubnetGroupName', 'Description', 'SubnetIds', 'Tags'],
  facets: [settings, cacheTags('subnetgroup')],

  async create({ aws, name, properties }) {
    const Tags = unlessEmpty(tagList(properties.Tags));
    await aws.send(elastiCache, new CreateCacheSubnetGroupCommand({ ...inputOf(name, properties), Tags }));
    return identify(name);
  },

  async read(resource) {
    const [live] = await describeSubnetGroups(resource.aws, resource.id);
    if (!live) return undefined;
    return {
      ...identify(resource.id),
      properties: {
        CacheSubnetGroupName: live.CacheSubnetGroupName,
        Description: live.CacheSubnetGroupDescription,
        SubnetIds: live.Subnets?.flatMap(({ SubnetIdentifier }) => SubnetIdentifier ?? []),
        Tags: await readTags('subnetgroup', resource),
      },
    };
  },

  find: async ({ aws, name }) => (await describeSubnetGroups(aws, name))[0] && identify(name),
  list: async ({ aws }) => (await describeSubnetGroups(aws)).flatMap((group) => group.CacheSubnetGroupName ?? []),

  async delete({ aws, id }) {
    await aws.sendIfExists(elastiCache, new DeleteCacheSubnetGroupCommand({ CacheSubnetGroupName: id }));
  },
});
