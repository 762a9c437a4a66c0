import { EC2 } from '@aws-sdk/client-ec2';
import { ServiceDiscovery } from '@aws-sdk/client-servicediscovery';
import { ifExists, tags, uniqueName } from '../../support/aws.js';

const cloudMapOf = (sandbox) => sandbox.client(ServiceDiscovery);
const tagsOn = async (sandbox, ResourceARN) => (await cloudMapOf(sandbox).listTagsForResource({ ResourceARN })).Tags;
const soa = (TTL) => ({ Properties: { DnsProperties: { SOA: { TTL } } } });
const domain = () => `${uniqueName('shop')}.example.com`;

async function observeNamespace(sandbox, { id }) {
  const live = (await ifExists(cloudMapOf(sandbox).getNamespace({ Id: id })))?.Namespace;
  return live && { ...live, Tags: await tagsOn(sandbox, live.Arn) };
}

function namespaceSteps(fixed, Type, defaultTtl) {
  const step = (n) => {
    const shown = { Description: `take ${n}`, Tags: tags({ team: `t${n}` }), ...(defaultTtl && soa(100 * n)) };
    return { properties: { ...fixed, ...shown }, live: { ...shown, Type } };
  };
  const reset = { Description: '', Tags: [], ...(defaultTtl && soa(defaultTtl)) };
  return [step(1), step(2), { properties: fixed, live: reset, updateOnly: true }];
}

const named = async () => ({ name: domain(), otherName: domain() });

async function givenNamespace(sandbox) {
  const cloudMap = cloudMapOf(sandbox);
  const { OperationId } = await cloudMap.createPublicDnsNamespace({ Name: domain() });
  return { namespace: (await cloudMap.getOperation({ OperationId })).Operation.Targets.NAMESPACE };
}

export const rows = [
  {
    type: 'AWS::ServiceDiscovery::PrivateDnsNamespace',
    async given(sandbox) {
      const vpc = async () => (await sandbox.client(EC2).createVpc({ CidrBlock: '10.0.0.0/16' })).Vpc.VpcId;
      return { name: domain(), vpc: await vpc(), otherVpc: await vpc() };
    },
    observe: observeNamespace,
    steps: ({ name, vpc }) => namespaceSteps({ Name: name, Vpc: vpc }, 'DNS_PRIVATE', 15),
    replacement: ({ name, otherVpc }) => ({ Name: name, Vpc: otherVpc }),
  },
  {
    type: 'AWS::ServiceDiscovery::PublicDnsNamespace',
    given: named,
    observe: observeNamespace,
    steps: ({ name }) => namespaceSteps({ Name: name }, 'DNS_PUBLIC', 60),
    replacement: ({ otherName }) => ({ Name: otherName }),
  },
  {
    type: 'AWS::ServiceDiscovery::HttpNamespace',
    given: named,
    observe: observeNamespace,
    steps: ({ name }) => namespaceSteps({ Name: name }, 'HTTP'),
    replacement: ({ otherName }) => ({ Name: otherName }),
  },
  {
    type: 'AWS::ServiceDiscovery::Service',
    given: givenNamespace,
    cannot: { 'remove DnsConfig': 'a service with records stays one' },
    async observe(sandbox, { id }) {
      const cloudMap = cloudMapOf(sandbox);
      const live = (await ifExists(cloudMap.getService({ Id: id })))?.Service;
      if (!live) return undefined;
      const { ServiceAttributes } = await cloudMap.getServiceAttributes({ ServiceId: id });
      const attributes = Object.entries(ServiceAttributes.Attributes);
      return { ...live, attributes, isChecked: 'HealthCheckConfig' in live, Tags: await tagsOn(sandbox, live.Arn) };
    },
    steps({ namespace }) {
      const dns = (TTL) => ({
        NamespaceId: namespace,
        DnsConfig: { RoutingPolicy: 'MULTIVALUE', DnsRecords: [{ Type: 'A', TTL }] },
      });
      const step = (n) => {
        const shown = {
          ...dns(10 * n),
          Description: `take ${n}`,
          HealthCheckConfig: { Type: 'HTTP', ResourcePath: `/health/${n}`, FailureThreshold: n },
          Tags: tags({ team: `t${n}` }),
        };
        return {
          properties: { ...shown, ServiceAttributes: { [`key${n}`]: 'x' } },
          live: { ...shown, attributes: [[`key${n}`, 'x']] },
        };
      };
      const reset = { ...dns(20), Description: '', isChecked: false, attributes: [], Tags: [] };
      return [step(1), step(2), { properties: dns(20), live: reset, updateOnly: true }];
    },
    replacement: ({ namespace }) => ({
      NamespaceId: namespace,
      Name: 'orders',
      Type: 'HTTP',
      HealthCheckCustomConfig: { FailureThreshold: 1 },
    }),
  },
  {
    type: 'AWS::ServiceDiscovery::Instance',
    async given(sandbox) {
      const { namespace } = await givenNamespace(sandbox);
      const { Service } = await cloudMapOf(sandbox).createService({
        NamespaceId: namespace,
        Name: 'orders',
        Type: 'HTTP',
      });
      return { service: Service.Id };
    },
    async observe(sandbox, { ref }, { service }) {
      const live = (await ifExists(cloudMapOf(sandbox).getInstance({ ServiceId: service, InstanceId: ref })))?.Instance;
      return live && { attributes: Object.entries(live.Attributes) };
    },
    steps: ({ service }) => [
      {
        properties: { ServiceId: service, InstanceAttributes: { stage: 'blue', AWS_INSTANCE_PORT: 80 } },
        live: {
          attributes: [
            ['stage', 'blue'],
            ['AWS_INSTANCE_PORT', '80'],
          ],
        },
        unread: ['InstanceAttributes'],
      },
      {
        properties: { ServiceId: service, InstanceAttributes: { stage: 'green' } },
        live: { attributes: [['stage', 'green']] },
      },
    ],
    replacement: ({ service }) => ({ ServiceId: service, InstanceId: 'one', InstanceAttributes: { stage: 'green' } }),
  },
];
