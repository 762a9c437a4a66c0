// Asks the sandbox, and not crowfly, whether a deploy has left everything ready.
import { CloudFront } from '@aws-sdk/client-cloudfront';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { EC2 } from '@aws-sdk/client-ec2';
import { ECS } from '@aws-sdk/client-ecs';
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { Lambda } from '@aws-sdk/client-lambda';
import { RDS } from '@aws-sdk/client-rds';
import type { Resource } from './floor.ts';
import type { Sandbox } from './sandbox.ts';

type Config = Sandbox['config'];

/** Says of each resource of a type whether it is ready. */
type Probe = (config: Config) => Promise<boolean[] | undefined>;

async function each<T>(items: readonly T[] | undefined, look: (item: T) => Promise<boolean | boolean[] | undefined>) {
  return (await Promise.all((items ?? []).map(look))).flatMap((found) => found ?? []);
}

const onVpnEndpoints =
  (look: (ec2: EC2, endpoint: { ClientVpnEndpointId: string | undefined }) => ReturnType<Probe>): Probe =>
  async (config) => {
    const ec2 = new EC2(config);
    const { ClientVpnEndpoints } = await ec2.describeClientVpnEndpoints({});
    return each(ClientVpnEndpoints, ({ ClientVpnEndpointId }) => look(ec2, { ClientVpnEndpointId }));
  };

const PROBES: Readonly<Record<string, Probe>> = {
  'AWS::CloudFront::Distribution': async (config) =>
    (await new CloudFront(config).listDistributions({})).DistributionList?.Items?.map(
      ({ Status }) => Status === 'Deployed',
    ),
  async 'AWS::DynamoDB::Table'(config) {
    const client = new DynamoDB(config);
    const { TableNames } = await client.listTables({});
    return each(
      TableNames,
      async (TableName) => (await client.describeTable({ TableName })).Table?.TableStatus === 'ACTIVE',
    );
  },
  'AWS::EC2::ClientVpnRoute': onVpnEndpoints(async (ec2, endpoint) => {
    const { Routes } = await ec2.describeClientVpnRoutes(endpoint);
    return Routes?.filter(({ Origin }) => Origin === 'add-route').map(({ Status }) => Status?.Code === 'active');
  }),
  'AWS::EC2::ClientVpnTargetNetworkAssociation': onVpnEndpoints(async (ec2, endpoint) => {
    const { ClientVpnTargetNetworks } = await ec2.describeClientVpnTargetNetworks(endpoint);
    return ClientVpnTargetNetworks?.map(({ Status }) => Status?.Code === 'associated');
  }),
  'AWS::EC2::NatGateway': async (config) =>
    (await new EC2(config).describeNatGateways({})).NatGateways?.map(({ State }) => State === 'available'),
  async 'AWS::ECS::Service'(config) {
    const client = new ECS(config);
    return each((await client.listClusters({})).clusterArns, async (cluster) => {
      const { serviceArns } = await client.listServices({ cluster });
      const { services } = await client.describeServices({ cluster, services: serviceArns });
      return services?.map(({ deployments }) => deployments?.[0]?.rolloutState === 'COMPLETED');
    });
  },
  async 'AWS::ElasticLoadBalancingV2::LoadBalancer'(config) {
    const { LoadBalancers } = await new ElasticLoadBalancingV2(config).describeLoadBalancers({});
    return LoadBalancers?.map(({ State }) => State?.Code === 'active');
  },
  async 'AWS::Lambda::Function'(config) {
    const client = new Lambda(config);
    const { Functions } = await client.listFunctions({});
    return each(
      Functions,
      async ({ FunctionName }) => (await client.getFunctionConfiguration({ FunctionName })).State === 'Active',
    );
  },
  'AWS::RDS::DBInstance': async (config) =>
    (await new RDS(config).describeDBInstances({})).DBInstances?.map(
      ({ DBInstanceStatus }) => DBInstanceStatus === 'available',
    ),
};

/** Throws unless each type that settles has as many ready resources as the template declares. */
export async function checkReady({ config }: Sandbox, resources: readonly Resource[]): Promise<void> {
  async function check([type, probe]: [string, Probe]): Promise<void> {
    const wanted = resources.filter(({ Type }) => Type === type).length;
    const ready = wanted > 0 ? ((await probe(config)) ?? []).filter(Boolean).length : 0;
    if (ready < wanted) throw new Error(`only ${ready} of ${wanted} ${type} were ready when the deploy ended`);
  }
  await Promise.all(Object.entries(PROBES).map(check));
}
