import {
  type ClientVpnRoute as LiveRoute,
  CreateClientVpnRouteCommand,
  DeleteClientVpnRouteCommand,
  DescribeClientVpnRoutesCommand,
} from '@aws-sdk/client-ec2';
import { ec2 } from '../../../aws/services/ec2.ts';
import { MINUTE } from '../../../core/clock.ts';
import type { ClientVpnRoute, ClientVpnRouteAttribute } from '../../../schema/generated/aws-ec2.ts';
import { defineProvider } from '../../define.ts';
import { sameBlock } from '../cidr.ts';
import { Children } from './child.ts';
import { DEADLINE } from './endpoints.ts';

function identify({ ClientVpnEndpointId, DestinationCidrBlock, TargetVpcSubnetId = '' }: ClientVpnRoute) {
  const id = [ClientVpnEndpointId, DestinationCidrBlock, TargetVpcSubnetId].join('|');
  return { id, ref: id, attributes: { Id: id } };
}

const routes = new Children<ClientVpnRoute, LiveRoute, ClientVpnRouteAttribute>({
  noun: 'the route',
  takes: MINUTE,
  states: { coming: 'creating', ready: 'active', going: 'deleting' },
  duplicate: [],
  async rows(aws, ClientVpnEndpointId) {
    const all = await aws.all(
      ec2,
      (NextToken) => new DescribeClientVpnRoutesCommand({ ClientVpnEndpointId, NextToken }),
      (page) => [page.Routes, page.NextToken],
    );
    // An association brings a route to its VPC, and takes it away again.
    return all.filter(({ Origin }) => Origin === 'add-route').map((live) => ({ ...live, ClientVpnEndpointId }));
  },
  isIn: (place, live) =>
    sameBlock(live.DestinationCidr, place.DestinationCidrBlock) && live.TargetSubnet === place.TargetVpcSubnetId,
  propertiesOf: ({ ClientVpnEndpointId = '', DestinationCidr = '', TargetSubnet, Description }) => ({
    ClientVpnEndpointId,
    DestinationCidrBlock: DestinationCidr,
    TargetVpcSubnetId: TargetSubnet,
    Description,
  }),
  identify,
  async add(aws, properties, ClientToken) {
    await aws.send(ec2, new CreateClientVpnRouteCommand({ ...properties, ClientToken }));
    return identify(properties);
  },
  remove: (aws, { ClientVpnEndpointId, DestinationCidr: DestinationCidrBlock, TargetSubnet: TargetVpcSubnetId }) =>
    aws.sendIfExists(
      ec2,
      new DeleteClientVpnRouteCommand({ ClientVpnEndpointId, DestinationCidrBlock, TargetVpcSubnetId }),
    ),
});

const KEY = ['ClientVpnEndpointId', 'DestinationCidrBlock', 'TargetVpcSubnetId'] as const;

export const vpnRoute = defineProvider<ClientVpnRoute, ClientVpnRouteAttribute>({
  type: 'AWS::EC2::ClientVpnRoute',
  identity: { by: 'place', within: ['ClientVpnEndpointId'] },
  ref: 'ready',
  attributes: { Id: { from: 'ready' } },
  readyAfter: MINUTE,
  ...DEADLINE,
  deleteFirstWhenSame: KEY,
  createdWith: [...KEY, 'Description'],
  facets: [],
  ...routes.calls(),
});
