import { ServiceDiscovery } from '@aws-sdk/client-servicediscovery';
import { expect, test } from 'vitest';
import { cdk, newProject, resourceWrites } from '../../support/project.js';
import { useSandbox } from '../../support/sandbox.js';

const { aws_ec2: ec2, aws_servicediscovery: discovery, Duration } = cdk;
const sandbox = useSandbox();

const registry =
  ({ seconds, ipv4 }) =>
  (stack) => {
    const subnetConfiguration = [{ name: 'inner', subnetType: ec2.SubnetType.PRIVATE_ISOLATED }];
    const vpc = new ec2.Vpc(stack, 'Net', { maxAzs: 1, subnetConfiguration });
    const inner = new discovery.PrivateDnsNamespace(stack, 'Inner', { name: 'shop.local', vpc });
    const orders = inner.createService('Orders', { name: 'orders', dnsTtl: Duration.seconds(seconds) });
    orders.registerIpInstance('Primary', { ipv4 });
    const tools = new discovery.HttpNamespace(stack, 'Tools', { name: 'tools' });
    tools
      .createService('Queue')
      .registerNonIpInstance('Jobs', { customAttributes: { zone: inner.namespaceHostedZoneId } });
  };

test('namespaces, services and instances are deployed, updated and destroyed, each operation to its end', async () => {
  const project = await newProject(sandbox);
  const cloudMap = sandbox.client(ServiceDiscovery);
  sandbox.realistic(0.02);
  const unfinished = async () =>
    (await cloudMap.listOperations({})).Operations.filter(({ Status }) => Status !== 'SUCCESS');
  async function serviceOf(isWanted) {
    const service = (await cloudMap.listServices({})).Services.find(({ Name }) => isWanted(Name));
    const { Instances } = await cloudMap.listInstances({ ServiceId: service.Id });
    return { ...service, instances: Instances.map(({ Attributes }) => Attributes) };
  }

  await project.deploy(registry({ seconds: 60, ipv4: '10.0.0.5' }));
  expect(await unfinished()).toEqual([]);
  const inner = (await cloudMap.listNamespaces({})).Namespaces.find(({ Name }) => Name === 'shop.local');
  expect(await serviceOf((name) => name.startsWith('App-ToolsQueue'))).toMatchObject({
    instances: [{ zone: inner.Properties.DnsProperties.HostedZoneId }],
  });
  expect(resourceWrites((await project.deploy()).calls)).toEqual([]);

  await project.deploy(registry({ seconds: 10, ipv4: '10.0.0.6' }));
  expect(await unfinished()).toEqual([]);
  expect(await serviceOf((name) => name === 'orders')).toMatchObject({
    DnsConfig: { DnsRecords: [{ Type: 'A', TTL: 10 }] },
    instances: [{ AWS_INSTANCE_IPV4: '10.0.0.6' }],
  });

  await project.destroy();
  expect(await unfinished()).toEqual([]);
  expect((await cloudMap.listNamespaces({})).Namespaces).toEqual([]);
});

test("a namespace whose operation fails gives Cloud Map's reason", async () => {
  const project = await newProject(sandbox);
  const lost = (stack) =>
    new discovery.CfnPrivateDnsNamespace(stack, 'Inner', { name: 'shop.local', vpc: 'vpc-0123abcd' });
  const { output } = await project.deploy(lost, { code: 1 });
  expect(output).toMatch(/vpc-0123abcd does not exist/);
  expect(output).toContain('App/Inner');
});
