import { CreateRouteTableCommand, DeleteRouteTableCommand } from '@aws-sdk/client-ec2';
import { ec2 } from '../../../aws/services/ec2.ts';
import type { RouteTable, RouteTableAttribute } from '../../../schema/generated/aws-ec2.ts';
import { defineProvider } from '../../define.ts';
import { usersTags } from '../../parts/tags.ts';
import { ec2Tags, tagSpecifications } from '../kind.ts';
import { routeTables } from '../kinds.ts';

const identify = (id: string) => ({ id, ref: id, attributes: { RouteTableId: id } });

export const routeTable = defineProvider<RouteTable, RouteTableAttribute>({
  type: 'AWS::EC2::RouteTable',
  identity: { by: 'assignment', repeats: 'with-token' },
  ref: 'accepted',
  attributes: { RouteTableId: { from: 'accepted' } },
  createdWith: ['VpcId', 'Tags'],
  facets: [ec2Tags()],

  async create(creation) {
    const { aws, properties, token } = creation;
    const input = {
      VpcId: properties.VpcId,
      ClientToken: token,
      TagSpecifications: tagSpecifications('route-table', creation),
    };
    return identify(routeTables.idOf((await aws.send(ec2, new CreateRouteTableCommand(input))).RouteTable));
  },

  async read({ aws, id }) {
    const live = await routeTables.live(aws, id);
    return live && { ...identify(id), properties: { VpcId: live.VpcId, Tags: usersTags(live.Tags) } };
  },

  find: (creation) => routeTables.owned(creation).then((live) => live && identify(routeTables.idOf(live))),
  list: routeTables.list,

  async delete({ aws, id }) {
    await aws.sendIfExists(ec2, new DeleteRouteTableCommand({ RouteTableId: id }));
  },
});
