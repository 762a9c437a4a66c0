// What a resource needs although its template does not say so, and what the template says without need.
import { entryOf } from '../core/collections.ts';
import { reachable } from '../core/graph.ts';
import { own } from '../core/json.ts';
import type { PlannedResource, Wait } from './planned.ts';

/** A type, without `AWS::`. A service's name alone stands for all its types. */
type Kind = string;

const ELB = 'ElasticLoadBalancingV2';
const GATEWAY_ATTACHMENT = 'EC2::VPCGatewayAttachment';
const POLICIES = ['IAM::Policy', 'IAM::ManagedPolicy', 'IAM::RolePolicy'];
const ROUTING = ['EC2::Route', 'EC2::SubnetRouteTableAssociation'];
const FORWARDING = [`${ELB}::Listener`, `${ELB}::ListenerRule`];
const GROUP_RULES = ['EC2::SecurityGroupIngress', 'EC2::SecurityGroupEgress'];

/** By host: what completes it. Nothing refers to these; they refer to the host. */
const ATTACHMENTS: Readonly<Record<Kind, readonly Kind[]>> = {
  'IAM::Role': POLICIES,
  'EC2::VPC': [GATEWAY_ATTACHMENT, 'EC2::VPCEndpoint', 'EC2::VPCDHCPOptionsAssociation'],
  'EC2::InternetGateway': [GATEWAY_ATTACHMENT],
  'EC2::VPNGateway': [GATEWAY_ATTACHMENT],
  'EC2::Subnet': ['EC2::SubnetRouteTableAssociation', 'EC2::SubnetNetworkAclAssociation'],
  'EC2::RouteTable': ['EC2::Route'],
  'EC2::NetworkAcl': ['EC2::NetworkAclEntry'],
  'EC2::SecurityGroup': GROUP_RULES,
  'EC2::ClientVpnEndpoint': ['EC2::ClientVpnTargetNetworkAssociation'],
  'ECS::Cluster': ['ECS::ClusterCapacityProviderAssociations'],
  'EFS::FileSystem': ['EFS::MountTarget'],
  [`${ELB}::TargetGroup`]: FORWARDING,
  // A function that runs before its log group exists makes one, and the name is then taken.
  'Lambda::Function': ['Logs::LogGroup'],
  'SNS::Topic': ['SNS::Subscription', 'Lambda::Permission'],
  'RDS::DBCluster': ['RDS::DBInstance'],
  'SecretsManager::Secret': ['SecretsManager::SecretTargetAttachment'],
};

/** By consumer: attachments without which AWS refuses it, or dooms it, on any host that it leads to. */
const PREREQUISITES: Readonly<Record<Kind, readonly Kind[]>> = {
  'EC2::NatGateway': [GATEWAY_ATTACHMENT],
  'EC2::Route': [GATEWAY_ATTACHMENT],
  'EC2::EIP': [GATEWAY_ATTACHMENT],
  'EC2::EIPAssociation': [GATEWAY_ATTACHMENT],
  [`${ELB}::LoadBalancer`]: [GATEWAY_ATTACHMENT],
  'RDS::DBInstance': [GATEWAY_ATTACHMENT],
  'EC2::SubnetNetworkAclAssociation': ['EC2::NetworkAclEntry'],
  'EC2::ClientVpnRoute': ['EC2::ClientVpnTargetNetworkAssociation'],
};

/** What these refer to is used by the code behind them too. */
const CARRIERS: readonly Kind[] = [
  'Lambda',
  'StepFunctions',
  'SNS::Subscription',
  'ECS::TaskDefinition',
  'EC2::LaunchTemplate',
  'AutoScaling::LaunchConfiguration',
  'IAM::InstanceProfile',
  'EC2::NetworkInterface',
  'EC2::Subnet',
  'EC2::SubnetNetworkAclAssociation',
  'EC2::NatGateway',
  'EFS::AccessPoint',
  ...ROUTING,
];

/** Code stands behind these. It may know their address, and starts without them. */
const FRONT_DOORS: readonly Kind[] = [`${ELB}::LoadBalancer`, 'CloudFront::Distribution'];

/** `DependsOn` edges that CDK adds only in case, often to every child of a construct, and what a new consumer needs. */
const DEFENSIVE: readonly { consumers: readonly Kind[]; targets: readonly Kind[]; wait: Wait }[] = [
  // A new function runs no code, and where Lambda does check the role at creation, the call is retried.
  { consumers: ['Lambda::Function'], targets: ['IAM::Role', 'IAM::Policy'], wait: 'accepted' },
  // Routes matter once traffic flows, and whatever sends it has its own edges to them.
  {
    consumers: [
      'Lambda',
      'IAM',
      'Logs::LogGroup',
      'EC2::SecurityGroup',
      ...GROUP_RULES,
      'EC2::NatGateway',
      `${ELB}::LoadBalancer`,
    ],
    targets: ROUTING,
    wait: 'nothing',
  },
  // The target group must be attached, but the load balancer need not be active.
  {
    consumers: [
      'ECS::Service',
      'ApplicationAutoScaling',
      'AutoScaling',
      'ServiceDiscovery::Service',
      'CloudWatch::Alarm',
    ],
    targets: FORWARDING,
    wait: 'ready',
  },
  { consumers: ['IAM', 'EC2::SecurityGroup', ...GROUP_RULES], targets: FORWARDING, wait: 'nothing' },
];

const kindOf = ({ resource: { type } }: PlannedResource): Kind =>
  type.startsWith('AWS::') ? type.slice('AWS::'.length) : type;

function isOneOf(kinds: readonly Kind[] | undefined, resource: PlannedResource): boolean {
  const kind = kindOf(resource);
  return (
    kinds?.some(
      (candidate) => kind === candidate || (kind.startsWith('::', candidate.length) && kind.startsWith(candidate)),
    ) ?? false
  );
}

export const targetsOf = ({ reads }: PlannedResource) => reads.map(({ target }) => target);

export const isPolicy = (resource: PlannedResource) => isOneOf(POLICIES, resource);

/** Undefined when the `DependsOn` is to be taken at its word. */
export const defensiveWait = (consumer: PlannedResource, target: PlannedResource) =>
  DEFENSIVE.find(({ consumers, targets }) => isOneOf(consumers, consumer) && isOneOf(targets, target))?.wait;

/** A group waits minutes for its interfaces to go. Routes, and the NAT gateways behind them, need not wait with it. */
export const mayOutlast = (consumer: PlannedResource, target: PlannedResource) =>
  kindOf(consumer) === 'EC2::SecurityGroup' && isOneOf(ROUTING, target);

export class HiddenNeeds {
  readonly #attached = new Map<PlannedResource, PlannedResource[]>();

  learn(resource: PlannedResource): void {
    for (const host of targetsOf(resource)) {
      if (isOneOf(own(ATTACHMENTS, kindOf(host)), resource)) entryOf(this.#attached, host, () => []).push(resource);
    }
  }

  prerequisites(consumer: PlannedResource): PlannedResource[] {
    const kinds = own(PREREQUISITES, kindOf(consumer));
    const hosts = kinds ? [...reachable(targetsOf(consumer), targetsOf)] : [];
    return hosts.flatMap((host) => this.#on(host)).filter((attachment) => isOneOf(kinds, attachment));
  }

  /** What code that runs as, or through, `consumer` relies on: its role's policies, its network and its stores. */
  ofCode(consumer: PlannedResource): PlannedResource[] {
    // A request to a topic is lost unless its handler is listening. Other topics' listeners do not matter.
    const asked = consumer.provider.runsCode === 'as-handler' ? targetsOf(consumer) : [];
    const used = (node: PlannedResource) => {
      const reads = node === consumer || isOneOf(CARRIERS, node) ? targetsOf(node) : [];
      // Naming a VPC is not running in it.
      const inside = kindOf(node) === 'EC2::Subnet' ? reads : reads.filter((target) => kindOf(target) !== 'EC2::VPC');
      return kindOf(node) === 'SNS::Topic' && !asked.includes(node) ? [] : [...inside, ...this.#on(node)];
    };
    return [...reachable([consumer], used)].filter((node) => node !== consumer && !isOneOf(FRONT_DOORS, node));
  }

  /** The routes that a subnet's traffic takes once `consumer` has moved it to another table. */
  routesBehind(consumer: PlannedResource): PlannedResource[] {
    const hosts = kindOf(consumer) === 'EC2::SubnetRouteTableAssociation' ? targetsOf(consumer) : [];
    return hosts.flatMap((host) => this.#on(host)).filter((attachment) => kindOf(attachment) === 'EC2::Route');
  }

  #on(host: PlannedResource): PlannedResource[] {
    return this.#attached.get(host) ?? [];
  }
}
