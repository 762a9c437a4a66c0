import {
  AssociateRouteTableCommand,
  DisassociateRouteTableCommand,
  ReplaceRouteTableAssociationCommand,
} from '@aws-sdk/client-ec2';
import type { Aws } from '../../../aws/aws.ts';
import { present } from '../../../aws/present.ts';
import { ec2 } from '../../../aws/services/ec2.ts';
import type {
  SubnetRouteTableAssociation as Association,
  SubnetRouteTableAssociationAttribute as Attribute,
} from '../../../schema/generated/aws-ec2.ts';
import { defineProvider } from '../../define.ts';
import { facetsOf } from '../../parts/facets.ts';
import { routeTables } from '../kinds.ts';

/** The subnet is the identity, because EC2 gives the association a new id whenever its table changes. */
function identify(subnetId: string, associationId: string | undefined) {
  const Id = present(associationId, "the association's id");
  return { id: subnetId, ref: Id, attributes: { Id } };
}

async function associations(aws: Aws, subnetId?: string) {
  return (await routeTables.where(aws, { 'association.subnet-id': subnetId }))
    .flatMap(({ Associations = [] }) => Associations)
    .filter(
      ({ SubnetId, AssociationState }) =>
        SubnetId && (subnetId ?? SubnetId) === SubnetId && !AssociationState?.State?.startsWith('dis'),
    );
}

/** In one step, so that the subnet never falls back to the VPC's main table. */
const table = facetsOf<Association>().together(['RouteTableId'], async ({ aws, id, properties: { RouteTableId } }) => {
  const [live] = await associations(aws, id);
  let current = live?.RouteTableAssociationId;
  if (!live) {
    current = (await aws.send(ec2, new AssociateRouteTableCommand({ SubnetId: id, RouteTableId }))).AssociationId;
  } else if (live.RouteTableId !== RouteTableId) {
    const replace = new ReplaceRouteTableAssociationCommand({ AssociationId: current, RouteTableId });
    current = (await aws.send(ec2, replace)).NewAssociationId;
  }
  const { ref, attributes } = identify(id, current);
  return { ref, attributes };
});

export const routeTableAssociation = defineProvider<Association, Attribute>({
  type: 'AWS::EC2::SubnetRouteTableAssociation',
  identity: { by: 'place', within: ['SubnetId'] },
  ref: 'ready',
  refChanges: true,
  attributes: { Id: { from: 'ready', changesWith: ['RouteTableId'] } },
  updatable: ['RouteTableId'],
  servedBy: 'SubnetId',
  createdWith: ['SubnetId', 'RouteTableId'],
  facets: [table],

  async create({ aws, properties }) {
    return identify(
      properties.SubnetId,
      (await aws.send(ec2, new AssociateRouteTableCommand(properties))).AssociationId,
    );
  },

  async read({ aws, id }) {
    const [live] = await associations(aws, id);
    return (
      live && {
        ...identify(id, live.RouteTableAssociationId),
        properties: { SubnetId: id, RouteTableId: live.RouteTableId },
      }
    );
  },

  async find({ aws, properties: { SubnetId } }) {
    const [live] = await associations(aws, SubnetId);
    return live && identify(SubnetId, live.RouteTableAssociationId);
  },

  list: async ({ aws }) => (await associations(aws)).flatMap(({ SubnetId }) => SubnetId ?? []),

  async delete({ aws, id, ref, properties }) {
    if (await aws.sendIfExists(ec2, new DisassociateRouteTableCommand({ AssociationId: ref }))) return;
    // An interrupted update may have given it an id that was never recorded.
    const [live] = await associations(aws, id);
    if (live?.RouteTableId !== properties.RouteTableId) return;
    await aws.sendIfExists(ec2, new DisassociateRouteTableCommand({ AssociationId: live.RouteTableAssociationId }));
  },
});
