// What EC2 keeps on a resource without tags of its own, and which holds that resource or its neighbours.
import { DescribeVpnGatewaysCommand } from '@aws-sdk/client-ec2';
import type { Aws } from '../../aws/aws.ts';
import { ec2 } from '../../aws/services/ec2.ts';
import type { JsonObject } from '../../core/json.ts';
import { associations } from './client-vpn/association.ts';
import { filters } from './kind.ts';
import { liveRules, ruleOf } from './security/rules.ts';

/** A place where a child may be. Reading it tells. */
export interface ChildPlace {
  readonly type: string;
  readonly id: string;
  readonly properties: JsonObject;
}

async function gatewayPlaces(aws: Aws, VpcId: string): Promise<ChildPlace[]> {
  const type = 'AWS::EC2::VPCGatewayAttachment';
  const describe = new DescribeVpnGatewaysCommand({ Filters: filters({ 'attachment.vpc-id': VpcId }) });
  const { VpnGateways = [] } = await aws.send(ec2, describe);
  return [
    { type, id: `IGW|${VpcId}`, properties: { VpcId } },
    ...VpnGateways.slice(0, 1).map(({ VpnGatewayId = '' }) => ({
      type,
      id: `VPN|${VpcId}`,
      properties: { VpcId, VpnGatewayId },
    })),
  ];
}

/** Two groups that name each other can be deleted only once these have gone. */
async function rulesNamingGroups(aws: Aws, GroupId: string): Promise<ChildPlace[]> {
  return (await liveRules(aws, GroupId))
    .filter(({ ReferencedGroupInfo: other }) => other?.GroupId !== undefined && other.GroupId !== GroupId)
    .map((live) => ({
      type: `AWS::EC2::SecurityGroup${live.IsEgress ? 'Egress' : 'Ingress'}`,
      id: live.SecurityGroupRuleId ?? '',
      properties: { ...(ruleOf(live) as JsonObject), GroupId },
    }));
}

export async function childPlaces(aws: Aws, type: string, id: string): Promise<ChildPlace[]> {
  switch (type) {
    case 'AWS::EC2::VPC':
      return gatewayPlaces(aws, id);
    case 'AWS::EC2::SecurityGroup':
      return rulesNamingGroups(aws, id);
    case 'AWS::EC2::Subnet':
      return ['AWS::EC2::SubnetRouteTableAssociation', 'AWS::EC2::SubnetNetworkAclAssociation'].map((child) => ({
        type: child,
        id,
        properties: { SubnetId: id },
      }));
    case 'AWS::EC2::ClientVpnEndpoint':
      return (await associations.on(aws, id)).map((found) => ({
        type: 'AWS::EC2::ClientVpnTargetNetworkAssociation',
        id: found.id,
        properties: { ...found.properties },
      }));
    default:
      return [];
  }
}
