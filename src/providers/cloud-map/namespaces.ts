import { GetHostedZoneCommand } from '@aws-sdk/client-route-53';
import {
  CreateHttpNamespaceCommand,
  CreatePrivateDnsNamespaceCommand,
  CreatePublicDnsNamespaceCommand,
  UpdateHttpNamespaceCommand,
  UpdatePrivateDnsNamespaceCommand,
  UpdatePublicDnsNamespaceCommand,
} from '@aws-sdk/client-servicediscovery';
import { route53 } from '../../aws/services/route-53.ts';
import type {
  HttpNamespace,
  HttpNamespaceAttribute,
  PrivateDnsNamespace,
  PrivateDnsNamespaceAttribute,
  PublicDnsNamespace,
  PublicDnsNamespaceAttribute,
} from '../../schema/generated/aws-servicediscovery.ts';
import { changed, defineProvider } from '../define.ts';
import type { Change } from '../provider.ts';
import { namespaceOf } from './namespace-kind.ts';

const ATTRIBUTES = { Id: { from: 'ready' }, Arn: { from: 'ready' } } as const;
const DNS_ATTRIBUTES = { ...ATTRIBUTES, HostedZoneId: { from: 'ready' } } as const;
const DEFAULT_TTL = { private: 15, public: 60 };

function soaOf({ Properties }: PublicDnsNamespace, otherwise?: number) {
  const TTL = Properties?.DnsProperties?.SOA?.TTL ?? otherwise;
  return TTL === undefined ? undefined : { DnsProperties: { SOA: { TTL } } };
}

const dnsUpdate = (change: Change<PublicDnsNamespace>, defaultTtl: number) => ({
  Id: change.id,
  Namespace: {
    Description: change.properties.Description ?? '',
    Properties: changed(change, 'Properties') ? soaOf(change.properties, defaultTtl) : undefined,
  },
});

export const privateDnsNamespace = defineProvider<PrivateDnsNamespace, PrivateDnsNamespaceAttribute>({
  type: 'AWS::ServiceDiscovery::PrivateDnsNamespace',
  identity: { by: 'name', property: 'Name', within: ['Vpc'] },
  attributes: DNS_ATTRIBUTES,
  createdWith: ['Name', 'Vpc', 'Description', 'Properties', 'Tags'],
  ...namespaceOf<PrivateDnsNamespace>({
    type: 'DNS_PRIVATE',
    editable: ['Description', 'Properties'],
    create: (common, properties) =>
      new CreatePrivateDnsNamespaceCommand({ ...common, Vpc: properties.Vpc, Properties: soaOf(properties) }),
    update: (change) => new UpdatePrivateDnsNamespaceCommand(dnsUpdate(change, DEFAULT_TTL.private)),
    /** Each VPC may have its own namespace of a name. */
    async clashes(other, { aws, properties }) {
      const Id = other.Properties?.DnsProperties?.HostedZoneId;
      const zone = Id ? await aws.sendIfExists(route53, new GetHostedZoneCommand({ Id })) : undefined;
      return zone?.VPCs?.some(({ VPCId }) => VPCId === properties.Vpc) ?? false;
    },
  }),
});

export const publicDnsNamespace = defineProvider<PublicDnsNamespace, PublicDnsNamespaceAttribute>({
  type: 'AWS::ServiceDiscovery::PublicDnsNamespace',
  identity: { by: 'name', property: 'Name' },
  attributes: DNS_ATTRIBUTES,
  createdWith: ['Name', 'Description', 'Properties', 'Tags'],
  ...namespaceOf<PublicDnsNamespace>({
    type: 'DNS_PUBLIC',
    editable: ['Description', 'Properties'],
    create: (common, properties) => new CreatePublicDnsNamespaceCommand({ ...common, Properties: soaOf(properties) }),
    update: (change) => new UpdatePublicDnsNamespaceCommand(dnsUpdate(change, DEFAULT_TTL.public)),
  }),
});

export const httpNamespace = defineProvider<HttpNamespace, HttpNamespaceAttribute>({
  type: 'AWS::ServiceDiscovery::HttpNamespace',
  identity: { by: 'name', property: 'Name' },
  attributes: ATTRIBUTES,
  createdWith: ['Name', 'Description', 'Tags'],
  ...namespaceOf<HttpNamespace>({
    type: 'HTTP',
    editable: ['Description'],
    create: (common) => new CreateHttpNamespaceCommand(common),
    update: ({ id, properties: { Description = '' } }) =>
      new UpdateHttpNamespaceCommand({ Id: id, Namespace: { Description } }),
  }),
});
