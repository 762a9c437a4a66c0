import { groupedBy } from '../../../core/collections.ts';
import { own } from '../../../core/json.ts';
import { asList, asMap, type Family, lastPart, type TagList } from './family.ts';

/** The word in the ARN, by the id's prefix, where moto's `ResourceType` is missing or is another. */
const KINDS: Readonly<Record<string, string>> = {
  acl: 'network-acl',
  eipalloc: 'elastic-ip',
  fl: 'vpc-flow-log',
  lt: 'launch-template',
  nat: 'natgateway',
  vpce: 'vpc-endpoint',
};

/** Like AWS's index, it goes on listing what has been deleted. */
export const ec2Family: Family = {
  service: 'ec2',
  filter: 'ec2',
  async list(ask, arnOf) {
    const { Tags = [] } = await ask<{ Tags?: TagList }>('DescribeTags');
    const { ClientVpnEndpoints = [] } = await ask<{
      ClientVpnEndpoints?: { ClientVpnEndpointId: string; Tags?: TagList }[];
    }>('DescribeClientVpnEndpoints');
    return [
      ...[...groupedBy(Tags, ({ ResourceId = '' }) => ResourceId)].map(([id, tags]) => ({
        arn: arnOf(`${own(KINDS, id.slice(0, id.lastIndexOf('-'))) ?? tags[0]?.ResourceType}/${id}`),
        tags: asMap(tags),
      })),
      ...ClientVpnEndpoints.map((endpoint) => ({
        arn: arnOf(`client-vpn-endpoint/${endpoint.ClientVpnEndpointId}`),
        tags: asMap(endpoint.Tags),
      })),
    ];
  },
  tag: (ask, arn, tags) => ask('CreateTags', { Resources: [lastPart(arn)], Tags: asList(tags) }),
  untag: (ask, arn, keys) => ask('DeleteTags', { Resources: [lastPart(arn)], Tags: keys.map((Key) => ({ Key })) }),
};
