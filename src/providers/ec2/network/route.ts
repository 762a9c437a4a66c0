import {
  CreateRouteCommand,
  DeleteRouteCommand,
  type Route as LiveRoute,
  ReplaceRouteCommand,
} from '@aws-sdk/client-ec2';
import type { Aws } from '../../../aws/aws.ts';
import { ec2 } from '../../../aws/services/ec2.ts';
import type { Route, RouteAttribute } from '../../../schema/generated/aws-ec2.ts';
import { defineProvider } from '../../define.ts';
import { facetsOf } from '../../parts/facets.ts';
import { pick } from '../../parts/shapes.ts';
import { sameBlock } from '../cidr.ts';
import { routeTables } from '../kinds.ts';

const DESTINATIONS = ['DestinationCidrBlock', 'DestinationIpv6CidrBlock', 'DestinationPrefixListId'] as const;
const KEY = ['RouteTableId', ...DESTINATIONS] as const;
/** Those that read back under the same name. */
const PLAIN_TARGETS = [
  'CarrierGatewayId',
  'CoreNetworkArn',
  'EgressOnlyInternetGatewayId',
  'InstanceId',
  'LocalGatewayId',
  'NatGatewayId',
  'NetworkInterfaceId',
  'OdbNetworkArn',
  'TransitGatewayId',
  'VpcPeeringConnectionId',
] as const;
const TARGETS = [...PLAIN_TARGETS, 'GatewayId', 'VpcEndpointId'] as const;

const destinationOf = (route: Pick<LiveRoute, (typeof DESTINATIONS)[number]>) =>
  route.DestinationCidrBlock ?? route.DestinationIpv6CidrBlock ?? route.DestinationPrefixListId;

function identify(route: Route) {
  const id = `${route.RouteTableId}|${destinationOf(route)}`;
  return { id, ref: id, attributes: { CidrBlock: destinationOf(route) } };
}

/** Not the table's own local route, nor one that a gateway propagates. */
const isAdded = ({ Origin = 'CreateRoute' }: LiveRoute) => Origin === 'CreateRoute';

async function describe(aws: Aws, route: Route) {
  const table = await routeTables.live(aws, route.RouteTableId);
  return table?.Routes?.find((live) => isAdded(live) && sameBlock(destinationOf(live), destinationOf(route)));
}

const target = facetsOf<Route>().together(TARGETS, async ({ aws, properties }) => {
  await aws.send(ec2, new ReplaceRouteCommand(pick(properties, [...KEY, ...TARGETS])));
});

export const route = defineProvider<Route, RouteAttribute>({
  type: 'AWS::EC2::Route',
  identity: { by: 'place', within: ['RouteTableId'] },
  ref: 'ready',
  attributes: { CidrBlock: { from: 'ready' } },
  servedBy: 'RouteTableId',
  createdWith: [...KEY, ...TARGETS],
  facets: [target],

  async create({ aws, properties }) {
    await aws.send(ec2, new CreateRouteCommand(properties));
    return identify(properties);
  },

  async read({ aws, properties }) {
    const live = await describe(aws, properties);
    if (!live) return undefined;
    const gateway = live.GatewayId?.startsWith('vpce-') ? { VpcEndpointId: live.GatewayId } : pick(live, ['GatewayId']);
    return {
      ...identify(properties),
      properties: { ...pick(properties, KEY), ...pick(live, PLAIN_TARGETS), ...gateway },
    };
  },

  find: async ({ aws, properties }) => (await describe(aws, properties)) && identify(properties),

  async list({ aws }) {
    return (await routeTables.where(aws, {})).flatMap(({ RouteTableId, Routes = [] }) =>
      Routes.filter(isAdded).map((live) => `${RouteTableId}|${destinationOf(live)}`),
    );
  },

  async delete({ aws, properties }) {
    await aws.sendIfExists(ec2, new DeleteRouteCommand(pick(properties, KEY)));
  },
});
