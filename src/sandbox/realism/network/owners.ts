// What has network interfaces on AWS. moto makes none for most of these, and never frees some that it does make.
import type * as EC2 from '@aws-sdk/client-ec2';
import type * as ECS from '@aws-sdk/client-ecs';
import type { DescribeLoadBalancersOutput } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { ListFunctionsResponse } from '@aws-sdk/client-lambda';
import type { DBInstanceMessage } from '@aws-sdk/client-rds';
import { MINUTE, SECOND } from '../../../core/clock.ts';
import { type GapCall, ServiceError } from '../../gaps/gap.ts';

type Id = string | undefined;
type Ask = <Result>(operation: string, input?: object) => Promise<Result>;

/** An owner's place in one subnet. */
export interface Foothold {
  /** Footholds with the same name and subnet share one interface. */
  readonly name: Id;
  readonly subnet: Id;
  readonly groups?: readonly Id[];
  readonly description?: string;
  readonly type?: EC2.NetworkInterfaceType;
  readonly isPublic?: boolean;
  /** The interface that moto made for it. */
  readonly id?: Id;
  /** The owner is still listed, but gone. */
  readonly ended?: boolean;
  /** The role that the interface is deleted with. */
  readonly role?: string;
}

export interface Owner {
  readonly service: string;
  /** The operations by which it gives interfaces up. */
  readonly leavesBy: readonly string[];
  /** How long its interfaces stay in use after it has gone. */
  readonly lingers: number;
  /** How long they then stay `available`, when anyone may delete them. */
  readonly idles?: number;
  footholds(ask: Ask): Promise<Foothold[]>;
}

export const askerFor =
  ({ moto }: Pick<GapCall, 'moto'>, service: string): Ask =>
  (operation, input = {}) =>
    moto(operation, input, service);

const inEach = (subnets: readonly Id[] = [], foothold: Omit<Foothold, 'subnet'>): Foothold[] =>
  subnets.map((subnet) => ({ ...foothold, subnet }));

/** An item may be deleted between the listing and the look at it. */
function noneIfGone(error: unknown): Foothold[] {
  if (error instanceof ServiceError && /NotFound/.test(error.code)) return [];
  throw error;
}

const gather = async <Item>(items: readonly Item[] = [], from: (item: Item) => Promise<Foothold[]>) =>
  (await Promise.all(items.map((item) => from(item).catch(noneIfGone)))).flat();

export const functions: Owner = {
  service: 'lambda',
  leavesBy: ['DeleteFunction', 'UpdateFunctionConfiguration'],
  lingers: 5 * MINUTE,
  idles: 15 * MINUTE,
  async footholds(ask) {
    const { Functions = [] } = await ask<ListFunctionsResponse>('ListFunctions', { FunctionVersion: 'ALL' });
    return Functions.flatMap(
      ({ FunctionName, Role: role, VpcConfig: { SubnetIds, SecurityGroupIds: groups } = {} }) => {
        const description = `AWS Lambda VPC ENI-${FunctionName}`;
        return inEach(SubnetIds, { name: groups?.toSorted().join(), groups, description, type: 'lambda', role });
      },
    );
  },
};

const loadBalancers: Owner = {
  service: 'elbv2',
  leavesBy: ['DeleteLoadBalancer', 'SetSubnets'],
  lingers: MINUTE,
  async footholds(ask) {
    const { LoadBalancers = [] } = await ask<DescribeLoadBalancersOutput>('DescribeLoadBalancers');
    return LoadBalancers.flatMap(({ LoadBalancerArn: name, AvailabilityZones, SecurityGroups: groups, Scheme }) =>
      inEach(
        AvailabilityZones?.map(({ SubnetId }) => SubnetId),
        { name, groups, description: `ELB ${name?.split(':loadbalancer/')[1]}`, isPublic: Scheme !== 'internal' },
      ),
    );
  },
};

async function tasksIn(ask: Ask, cluster: string): Promise<Foothold[]> {
  const { serviceArns } = await ask<ECS.ListServicesResponse>('ListServices', { cluster });
  const ofServices = await gather(serviceArns, async (name) => {
    const { services } = await ask<ECS.DescribeServicesResponse>('DescribeServices', { cluster, services: [name] });
    const { networkConfiguration, desiredCount = 0, runningCount = 0, status } = services?.[0] ?? {};
    if (status === 'INACTIVE') return [];
    const { subnets, securityGroups: groups, assignPublicIp } = networkConfiguration?.awsvpcConfiguration ?? {};
    const used = subnets?.slice(0, Math.max(desiredCount, runningCount));
    return inEach(used, { name, groups, description: name, isPublic: assignPublicIp === 'ENABLED' });
  });
  const { taskArns = [] } = await ask<ECS.ListTasksResponse>('ListTasks', { cluster });
  if (taskArns.length === 0) return ofServices;
  const { tasks = [] } = await ask<ECS.DescribeTasksResponse>('DescribeTasks', { cluster, tasks: taskArns });
  const ofTasks = tasks.flatMap(({ taskArn: name, attachments = [], lastStatus }) =>
    attachments.map(({ details = [] }) => {
      const detail = (wanted: string) => details.find((each) => each.name === wanted)?.value;
      const ended = lastStatus === 'STOPPED';
      return { name, description: name, subnet: detail('subnetId'), id: detail('networkInterfaceId'), ended };
    }),
  );
  return [...ofServices, ...ofTasks.filter(({ subnet }) => subnet)];
}

const tasks: Owner = {
  service: 'ecs',
  leavesBy: ['DeleteService', 'UpdateService', 'StopTask'],
  lingers: 30 * SECOND,
  footholds: async (ask) =>
    gather((await ask<ECS.ListClustersResponse>('ListClusters')).clusterArns, (cluster) => tasksIn(ask, cluster)),
};

const databases: Owner = {
  service: 'rds',
  leavesBy: ['DeleteDBInstance', 'DeleteDBCluster'],
  lingers: MINUTE,
  async footholds(ask) {
    const { DBInstances = [] } = await ask<DBInstanceMessage>('DescribeDBInstances');
    return DBInstances.flatMap(({ DBInstanceArn: name, DBSubnetGroup, VpcSecurityGroups, MultiAZ, ...instance }) =>
      inEach(
        DBSubnetGroup?.Subnets?.slice(0, MultiAZ ? 2 : 1).map(({ SubnetIdentifier }) => SubnetIdentifier),
        {
          name,
          groups: VpcSecurityGroups?.map(({ VpcSecurityGroupId }) => VpcSecurityGroupId),
          description: 'RDSNetworkInterface',
          isPublic: instance.PubliclyAccessible,
        },
      ),
    );
  },
};

const instances: Owner = {
  service: 'ec2',
  leavesBy: ['TerminateInstances'],
  lingers: 0,
  async footholds(ask) {
    const { Reservations = [] } = await ask<EC2.DescribeInstancesResult>('DescribeInstances');
    return Reservations.flatMap(({ Instances = [] }) => Instances).flatMap((instance) =>
      (instance.NetworkInterfaces ?? []).map(({ NetworkInterfaceId: id, SubnetId: subnet, Groups }) => ({
        name: id,
        id,
        subnet,
        groups: Groups?.map(({ GroupId }) => GroupId),
        isPublic: Boolean(instance.PublicIpAddress),
        ended: instance.State?.Name === 'terminated',
      })),
    );
  },
};

const natGateways: Owner = {
  service: 'ec2',
  leavesBy: ['DeleteNatGateway'],
  lingers: 0,
  async footholds(ask) {
    const { NatGateways = [] } = await ask<EC2.DescribeNatGatewaysResult>('DescribeNatGateways');
    return NatGateways.map(({ NatGatewayId: name, SubnetId: subnet, NatGatewayAddresses: [address] = [], State }) => ({
      name,
      subnet,
      groups: [],
      id: address?.NetworkInterfaceId,
      description: `Interface for NAT Gateway ${name}`,
      type: 'natGateway',
      isPublic: Boolean(address?.AllocationId),
      ended: State === 'deleted' || State === 'failed',
    }));
  },
};

const endpoints: Owner = {
  service: 'ec2',
  leavesBy: ['DeleteVpcEndpoints', 'ModifyVpcEndpoint'],
  lingers: 30 * SECOND,
  async footholds(ask) {
    const { VpcEndpoints = [] } = await ask<EC2.DescribeVpcEndpointsResult>('DescribeVpcEndpoints');
    return VpcEndpoints.flatMap(({ VpcEndpointId: name, SubnetIds = [], NetworkInterfaceIds, Groups, State }) =>
      SubnetIds.map((subnet, index) => ({
        name,
        subnet,
        groups: Groups?.map(({ GroupId }) => GroupId),
        id: NetworkInterfaceIds?.[index],
        description: `VPC Endpoint Interface ${name}`,
        type: 'vpc_endpoint' as const,
        ended: State?.toLowerCase() === 'deleted',
      })),
    );
  },
};

const vpnAssociations: Owner = {
  service: 'ec2',
  leavesBy: ['DisassociateClientVpnTargetNetwork'],
  lingers: 30 * SECOND,
  async footholds(ask) {
    const { ClientVpnEndpoints } = await ask<EC2.DescribeClientVpnEndpointsResult>('DescribeClientVpnEndpoints');
    return gather(ClientVpnEndpoints, async ({ ClientVpnEndpointId }) => {
      const { ClientVpnTargetNetworks: all = [] } = await ask<EC2.DescribeClientVpnTargetNetworksResult>(
        'DescribeClientVpnTargetNetworks',
        { ClientVpnEndpointId },
      );
      return all.map(({ AssociationId: name, TargetNetworkId: subnet, SecurityGroups: groups, Status }) => ({
        name,
        subnet,
        groups,
        description: `ClientVPN Endpoint ${ClientVpnEndpointId}`,
        ended: Status?.Code === 'disassociated' || Status?.Code === 'association-failed',
      }));
    });
  },
};

export const OWNERS = [functions, loadBalancers, tasks, databases, instances, natGateways, endpoints, vpnAssociations];
