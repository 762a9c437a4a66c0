// The least time in which a template can be deployed: its longest chain of waits. The times are the sandbox's own, and
// the chain is read from the template, so that nothing of crowfly's planner or engine has a say. Calls count as free,
// and so does any wait that is not listed here, which can only make the floor too low.
import { entryOf } from '../src/core/collections.ts';
import { isObject, type JsonObject } from '../src/core/json.ts';
import { BARRIER_TYPE } from '../src/rollouts/contract.ts';
import { DEPLOYS_IN } from '../src/sandbox/gaps/cloudfront/distributions.ts';
import { ASSOCIATING_TAKES } from '../src/sandbox/gaps/ec2/client-vpn/associations.ts';
import { A_ROUTE_TAKES } from '../src/sandbox/gaps/ec2/client-vpn/routes-and-rules.ts';
import { A_GATEWAY_TAKES } from '../src/sandbox/gaps/ec2/nat-gateways.ts';
import { TAKES as SERVICE_TAKES } from '../src/sandbox/gaps/ecs/deployments/scheduler.ts';
import { STARTING_TIME } from '../src/sandbox/gaps/ecs/tasks/live-task.ts';
import { PROVISIONING } from '../src/sandbox/gaps/elbv2/load-balancers.ts';
import { TAKES as DATABASE_TAKES } from '../src/sandbox/gaps/rds/instances.ts';
import { A_WRITE_TAKES } from '../src/sandbox/realism/conflicts.ts';
import { timeFor } from '../src/sandbox/realism/functions.ts';
import { SPREADS_IN } from '../src/sandbox/realism/iam-lag.ts';
import { UNKNOWN_FOR } from '../src/sandbox/realism/network/fresh-ids.ts';
import { CREATE_TAKES } from '../src/sandbox/realism/tables.ts';

export interface Resource {
  readonly Type: string;
  readonly Properties?: JsonObject;
  readonly DependsOn?: string | readonly string[];
}

export interface Chain {
  readonly ms: number;
  readonly waits: readonly string[];
}

export const CODE_UPDATE_FLOOR = A_WRITE_TAKES + timeFor({});

const ASSOCIATION = 'AWS::EC2::ClientVpnTargetNetworkAssociation';

/** A hook that runs a migration has a task of its own start first. */
const hasHooks = ({ DeploymentConfiguration: settings }: JsonObject) =>
  isObject(settings) && 'LifecycleHooks' in settings;

/** From accepted to ready. */
const SETTLING: Readonly<Record<string, (properties: JsonObject) => number>> = {
  'AWS::CloudFront::Distribution': () => DEPLOYS_IN,
  'AWS::DynamoDB::Table': () => CREATE_TAKES,
  'AWS::EC2::ClientVpnRoute': () => A_ROUTE_TAKES,
  [ASSOCIATION]: () => ASSOCIATING_TAKES,
  'AWS::EC2::NatGateway': () => A_GATEWAY_TAKES,
  'AWS::ECS::Service': (properties) => STARTING_TIME * (hasHooks(properties) ? 2 : 1) + SERVICE_TAKES.steady,
  'AWS::ElasticLoadBalancingV2::LoadBalancer': () => PROVISIONING,
  'AWS::Lambda::Function': (properties) => timeFor(properties),
  'AWS::RDS::DBInstance': () => DATABASE_TAKES.create,
};

const NEW_IDS = ['AWS::EC2::VPC', 'AWS::EC2::Subnet'];

const isCustom = ({ Type }: Resource) => Type.startsWith('Custom::') || Type === 'AWS::CloudFormation::CustomResource';
const kindOf = ({ Type }: Resource) => Type.replace(/^AWS::\w+::/, '');

const longest = (chains: readonly Chain[]) =>
  chains.reduce((best, chain) => (chain.ms > best.ms ? chain : best), { ms: 0, waits: [] });
const followedBy = (chain: Chain, wait: string, ms: number): Chain =>
  ms > 0 ? { ms: chain.ms + ms, waits: [...chain.waits, wait] } : chain;

function referencesIn(value: unknown): { id: string; attribute?: string }[] {
  if (Array.isArray(value)) return value.flatMap(referencesIn);
  if (!isObject(value)) return [];
  if (typeof value.Ref === 'string') return [{ id: value.Ref }];
  const [id, attribute] = (value['Fn::GetAtt'] ?? []) as string[];
  return id ? [{ id, attribute }] : Object.values(value).flatMap(referencesIn);
}

export function floorOf(resources: Readonly<Record<string, Resource>>): Chain {
  const acceptances = new Map<Resource, Chain>();

  const ready = (resource: Resource): Chain =>
    followedBy(accepted(resource), kindOf(resource), SETTLING[resource.Type]?.(resource.Properties ?? {}) ?? 0);

  function afterReference(consumer: Resource, target: Resource, attribute = ''): Chain {
    const awaited =
      consumer.Type === BARRIER_TYPE ? 'AWS::ECS::Service' : isCustom(consumer) && 'AWS::Lambda::Function';
    if (target.Type === awaited || attribute.startsWith('Endpoint.')) return ready(target);
    if (consumer.Type === 'AWS::Lambda::Function' && target.Type === 'AWS::IAM::Role') {
      return followedBy(accepted(target), 'IAM', SPREADS_IN);
    }
    const isUnknownAtFirst = consumer.Type.startsWith('AWS::EC2::') && NEW_IDS.includes(target.Type);
    return followedBy(accepted(target), kindOf(target), isUnknownAtFirst ? UNKNOWN_FOR : 0);
  }

  /** A `DependsOn` counts only where the consumer cannot do its job any sooner. */
  function afterDependency(consumer: Resource, target: Resource): Chain[] {
    const awaitsNetwork = consumer.Type === 'AWS::EC2::ClientVpnRoute' && target.Type === ASSOCIATION;
    return awaitsNetwork || target.Type === BARRIER_TYPE ? [ready(target)] : [];
  }

  function accepted(consumer: Resource): Chain {
    return entryOf(acceptances, consumer, () =>
      longest([
        ...referencesIn(consumer.Properties).flatMap(({ id, attribute }) =>
          resources[id] ? afterReference(consumer, resources[id], attribute) : [],
        ),
        ...[consumer.DependsOn ?? []]
          .flat()
          .flatMap((id) => (resources[id] ? afterDependency(consumer, resources[id]) : [])),
      ]),
    );
  }

  return longest(Object.values(resources).map(ready));
}
