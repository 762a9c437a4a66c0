import { Stack, type aws_ec2 as ec2, type aws_ecs as ecs } from 'aws-cdk-lib';
import type { IConstruct, IDependable } from 'constructs';
import { hasType } from '../checks.ts';

const DATABASE = /^AWS::(RDS|DocDB|Neptune)::DB(Cluster|Instance|Proxy|ProxyTargetGroup)$/;

function groupsOf(construct: IConstruct): string[] {
  if (!('connections' in construct)) return [];
  return (construct.connections as ec2.Connections).securityGroups.map((group) => group.securityGroupId);
}

/**
 * What a task in the service's network needs to reach a database, though the service refers to none of it: the rules
 * that let it through, the databases behind them, its subnets' routes, and VPC endpoints. Other stacks are ordered whole.
 */
export function databasePath(service: ecs.BaseService, resource: ecs.CfnService): IDependable[] {
  const stack = Stack.of(service);
  const all = stack.node.findAll().filter((construct) => Stack.of(construct) === stack);
  const ownersOf = (type: string | RegExp) => all.filter((construct) => hasType(construct.node.defaultChild, type));
  const own = groupsOf(service);
  // Another service's group may itself be waiting for this one's barrier.
  const ofOtherServices = ownersOf('AWS::ECS::Service')
    .flatMap(groupsOf)
    .filter((group) => !own.includes(group));

  const rules = all.flatMap((rule) => {
    const { from, to } = endsOf(rule);
    return from !== undefined && own.includes(from) && !ofOtherServices.includes(to ?? '') ? [{ rule, to }] : [];
  });
  const reached = [...own, ...rules.map(({ to }) => to)];
  const databases = ownersOf(DATABASE)
    .filter((database) => groupsOf(database).some((group) => reached.includes(group)))
    .flatMap((database) => database.node.findAll().filter((part) => hasType(part, DATABASE)));

  const network = JSON.stringify(stack.resolve(resource.networkConfiguration) ?? {});
  const routes = ownersOf('AWS::EC2::Subnet')
    .filter((subnet): subnet is ec2.Subnet => 'internetConnectivityEstablished' in subnet)
    .filter((subnet) => network.includes(JSON.stringify(stack.resolve(subnet.subnetId))))
    .map((subnet) => subnet.internetConnectivityEstablished);
  const endpoints = all.filter((construct) => hasType(construct, 'AWS::EC2::VPCEndpoint'));
  return [...rules.map(({ rule }) => rule), ...databases, ...routes, ...endpoints];
}

function endsOf(rule: IConstruct): { from?: string; to?: string } {
  if (hasType(rule, 'AWS::EC2::SecurityGroupIngress')) {
    const { sourceSecurityGroupId, groupId } = rule as ec2.CfnSecurityGroupIngress;
    return { from: sourceSecurityGroupId, to: groupId };
  }
  if (hasType(rule, 'AWS::EC2::SecurityGroupEgress')) {
    const { groupId, destinationSecurityGroupId } = rule as ec2.CfnSecurityGroupEgress;
    return { from: groupId, to: destinationSecurityGroupId };
  }
  return {};
}
