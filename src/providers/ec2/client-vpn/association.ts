import {
  AssociateClientVpnTargetNetworkCommand,
  DescribeClientVpnTargetNetworksCommand,
  DisassociateClientVpnTargetNetworkCommand,
  type TargetNetwork,
} from '@aws-sdk/client-ec2';
import { present } from '../../../aws/present.ts';
import { ec2 } from '../../../aws/services/ec2.ts';
import { MINUTE } from '../../../core/clock.ts';
import type {
  ClientVpnTargetNetworkAssociation as Association,
  ClientVpnTargetNetworkAssociationAttribute as Attribute,
} from '../../../schema/generated/aws-ec2.ts';
import { defineProvider } from '../../define.ts';
import { Children } from './child.ts';
import { DEADLINE } from './endpoints.ts';

const TAKES = 5 * MINUTE;

function identify({ ClientVpnEndpointId }: Association, live: Pick<TargetNetwork, 'AssociationId'>) {
  const AssociationId = present(live.AssociationId, "the association's id");
  return { id: `${ClientVpnEndpointId}|${AssociationId}`, ref: AssociationId, attributes: { AssociationId } };
}

/** An endpoint on a transit gateway is associated with zones instead of subnets. */
const targetOf = ({ SubnetId, AvailabilityZone, AvailabilityZoneId }: Association) =>
  SubnetId ?? AvailabilityZone ?? AvailabilityZoneId;

export const associations = new Children<Association, TargetNetwork, Attribute>({
  noun: 'the target network',
  takes: TAKES,
  states: { coming: 'associating', ready: 'associated', going: 'disassociating' },
  duplicate: ['InvalidClientVpnDuplicateAssociationException', 'ClientVpnEndpointAssociationExists'],
  async rows(aws, ClientVpnEndpointId) {
    const all = await aws.all(
      ec2,
      (NextToken) => new DescribeClientVpnTargetNetworksCommand({ ClientVpnEndpointId, NextToken }),
      (page) => [page.ClientVpnTargetNetworks, page.NextToken],
    );
    return all
      .filter(({ Status }) => Status?.Code !== 'disassociated')
      .map((live) => ({ ...live, ClientVpnEndpointId }));
  },
  isIn: (place, { TargetNetworkId, AvailabilityZones = [], AvailabilityZoneIds = [] }) =>
    [TargetNetworkId, ...AvailabilityZones, ...AvailabilityZoneIds].includes(targetOf(place)),
  is: (id, { AssociationId }) => id.endsWith(`|${AssociationId}`),
  propertiesOf: ({ ClientVpnEndpointId = '', TargetNetworkId, AvailabilityZones, AvailabilityZoneIds }) => ({
    ClientVpnEndpointId,
    ...(TargetNetworkId?.startsWith('subnet-')
      ? { SubnetId: TargetNetworkId }
      : { AvailabilityZone: AvailabilityZones?.[0], AvailabilityZoneId: AvailabilityZoneIds?.[0] }),
  }),
  identify,
  add: async (aws, properties, ClientToken) =>
    identify(
      properties,
      await aws.send(ec2, new AssociateClientVpnTargetNetworkCommand({ ...properties, ClientToken })),
    ),
  remove: (aws, { ClientVpnEndpointId, AssociationId }) =>
    aws.sendIfExists(ec2, new DisassociateClientVpnTargetNetworkCommand({ ClientVpnEndpointId, AssociationId })),
});

export const association = defineProvider<Association, Attribute>({
  type: 'AWS::EC2::ClientVpnTargetNetworkAssociation',
  identity: { by: 'place', within: ['ClientVpnEndpointId'], adopts: true },
  ref: 'ready',
  attributes: { AssociationId: { from: 'ready' } },
  readyAfter: TAKES,
  ...DEADLINE,
  // An endpoint takes one subnet per zone.
  deleteFirstWhenSame: ['ClientVpnEndpointId'],
  createdWith: ['ClientVpnEndpointId', 'SubnetId', 'AvailabilityZone', 'AvailabilityZoneId'],
  facets: [],
  ...associations.calls(),
});
