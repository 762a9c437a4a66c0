import {
  CreateServiceCommand,
  type CreateServiceRequest,
  DeleteServiceAttributesCommand,
  DeleteServiceCommand,
  GetServiceAttributesCommand,
  GetServiceCommand,
  ListServicesCommand,
  type Service as LiveService,
  type ServiceFilter,
  UpdateServiceAttributesCommand,
  UpdateServiceCommand,
  type UpdateServiceRequest,
} from '@aws-sdk/client-servicediscovery';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { cloudMap } from '../../aws/services/cloud-map.ts';
import { SECOND } from '../../core/clock.ts';
import type { Service, ServiceAttribute } from '../../schema/generated/aws-servicediscovery.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { loosely, pick, unlessEmpty } from '../parts/shapes.ts';
import { tagList, tagMap, tagsFacetOf } from '../parts/tags.ts';
import { finished } from './operations.ts';
import { cloudMapTags, readTags } from './tags.ts';

const AS_DESCRIBED = [
  'NamespaceId',
  'Description',
  'DnsConfig',
  'HealthCheckConfig',
  'HealthCheckCustomConfig',
] as const;

export const services = (aws: Aws, Filters?: ServiceFilter[]) =>
  aws.all(
    cloudMap,
    (NextToken) => new ListServicesCommand({ Filters, NextToken }),
    (page) => [page.Services, page.NextToken],
  );

function identify(live: LiveService | undefined) {
  const id = present(live?.Id, "the service's id");
  return { id, ref: id, attributes: { Id: id, Arn: live?.Arn, Name: live?.Name } };
}

// The call deletes the records or the health check that it is not given.
const settings = facetsOf<Service>().together(
  ['Description', 'DnsConfig', 'HealthCheckConfig'],
  async ({ aws, id, properties }) => {
    const { Description = '', DnsConfig, HealthCheckConfig } = properties;
    const input = loosely<UpdateServiceRequest>({
      Id: id,
      Service: { Description, DnsConfig: DnsConfig && { DnsRecords: DnsConfig.DnsRecords }, HealthCheckConfig },
    });
    const started = await aws.send(cloudMap, new UpdateServiceCommand(input));
    await finished(aws, started, { waitingFor: 'the service to be updated', expected: 5 * SECOND });
  },
);

const serviceAttributes = tagsFacetOf<Service>('ServiceAttributes', {
  add: (entries, { aws, id }) =>
    aws.send(cloudMap, new UpdateServiceAttributesCommand({ ServiceId: id, Attributes: tagMap(entries) })),
  remove: (Attributes, { aws, id }) =>
    aws.send(cloudMap, new DeleteServiceAttributesCommand({ ServiceId: id, Attributes })),
});

export const service = defineProvider<Service, ServiceAttribute>({
  type: 'AWS::ServiceDiscovery::Service',
  identity: { by: 'name', property: 'Name', generated: { maxLength: 63 }, within: ['NamespaceId', 'DnsConfig'] },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' }, Arn: { from: 'accepted' }, Name: { from: 'accepted' } },
  replacedBy: ['DnsConfig.NamespaceId', 'DnsConfig.RoutingPolicy'],
  createdWith: ['Name', 'Type', ...AS_DESCRIBED, 'Tags'],
  facets: [settings, serviceAttributes, cloudMapTags()],

  async create({ aws, name, token, properties }) {
    const input = loosely<CreateServiceRequest>({
      ...pick(properties, ['Type', ...AS_DESCRIBED]),
      Name: name,
      CreatorRequestId: token,
      Tags: unlessEmpty(tagList(properties.Tags)),
    });
    return identify((await aws.send(cloudMap, new CreateServiceCommand(input))).Service);
  },

  async read({ aws, id }) {
    const live = (await aws.sendIfExists(cloudMap, new GetServiceCommand({ Id: id })))?.Service;
    if (!live) return undefined;
    const [answer, Tags] = await Promise.all([
      aws.sendIfExists(cloudMap, new GetServiceAttributesCommand({ ServiceId: id })),
      readTags(aws, live.Arn),
    ]);
    const properties = {
      // The SDK types even the members that AWS always sends as possibly absent.
      ...(pick(live, ['Name', ...AS_DESCRIBED]) as Service),
      // A template can say no other.
      Type: live.Type === 'HTTP' ? live.Type : undefined,
      ServiceAttributes: answer?.ServiceAttributes?.Attributes,
      Tags,
    };
    return { ...identify(live), properties };
  },

  async find({ aws, name, properties }) {
    const namespace = properties.NamespaceId ?? properties.DnsConfig?.NamespaceId;
    // AWS refuses the create, and says why.
    if (namespace === undefined) return undefined;
    const inNamespace = await services(aws, [{ Name: 'NAMESPACE_ID', Values: [namespace] }]);
    return inNamespace.filter(({ Name }) => Name === name).map(identify)[0];
  },

  list: async ({ aws }) => (await services(aws)).map((live) => identify(live).id),

  async delete({ aws, id }) {
    await aws.sendIfExists(cloudMap, new DeleteServiceCommand({ Id: id }));
  },
});
