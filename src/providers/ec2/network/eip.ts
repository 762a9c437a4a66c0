import {
  type Address,
  AllocateAddressCommand,
  type AllocateAddressCommandInput,
  AssociateAddressCommand,
  DescribeAddressesCommand,
  DisassociateAddressCommand,
  ReleaseAddressCommand,
} from '@aws-sdk/client-ec2';
import { present } from '../../../aws/present.ts';
import { ec2 } from '../../../aws/services/ec2.ts';
import type { EIP, EIPAttribute } from '../../../schema/generated/aws-ec2.ts';
import { defineProvider } from '../../define.ts';
import { facetsOf } from '../../parts/facets.ts';
import { loosely, pick } from '../../parts/shapes.ts';
import { usersTags } from '../../parts/tags.ts';
import type { Existing } from '../../provider.ts';
import { ec2Tags, Kind, tagSpecifications } from '../kind.ts';

const FIXED = ['Domain', 'NetworkBorderGroup', 'PublicIpv4Pool'] as const;

const addresses = new Kind({
  idFilter: 'allocation-id',
  command: (Filters) => new DescribeAddressesCommand({ Filters }),
  items: (page) => page.Addresses,
  idOf: (item) => item.AllocationId,
});

function identify(live: Pick<Address, 'PublicIp' | 'AllocationId'>) {
  const [PublicIp, AllocationId] = [present(live.PublicIp, 'the address'), addresses.idOf(live)];
  return { id: `${PublicIp}|${AllocationId}`, ref: PublicIp, attributes: { PublicIp, AllocationId } };
}

const allocationOf = ({ id }: Existing<EIP>) => id.slice(id.indexOf('|') + 1);

/** Leaves a NAT gateway's or a load balancer's association to its owner. */
async function takeFromInstance(resource: Existing<EIP>): Promise<void> {
  const { InstanceId, AssociationId } = (await addresses.live(resource.aws, allocationOf(resource))) ?? {};
  if (InstanceId && AssociationId)
    await resource.aws.sendIfExists(ec2, new DisassociateAddressCommand({ AssociationId }));
}

const instance = facetsOf<EIP>().putOrRemove('InstanceId', {
  put: (InstanceId, change) =>
    change.aws.send(
      ec2,
      new AssociateAddressCommand({ AllocationId: allocationOf(change), InstanceId, AllowReassociation: true }),
    ),
  remove: takeFromInstance,
});

export const eip = defineProvider<EIP, EIPAttribute>({
  type: 'AWS::EC2::EIP',
  identity: { by: 'assignment' },
  ref: 'accepted',
  attributes: { PublicIp: { from: 'accepted' }, AllocationId: { from: 'accepted' } },
  // Only a running instance can be given an address.
  needsReady: true,
  viaCloudControl: ['TransferAddress', 'IpamPoolId', 'Address'],
  replacedBy: ['PublicIpv4Pool'],
  defaults: { Domain: 'vpc', PublicIpv4Pool: 'amazon' },
  createdWith: [...FIXED, 'Tags'],
  facets: [instance, ec2Tags(allocationOf)],

  async create(creation) {
    const TagSpecifications = tagSpecifications('elastic-ip', creation);
    const input = loosely<AllocateAddressCommandInput>({
      Domain: 'vpc',
      ...pick(creation.properties, FIXED),
      TagSpecifications,
    });
    return identify(await creation.aws.send(ec2, new AllocateAddressCommand(input)));
  },

  async read(resource) {
    const live = await addresses.live(resource.aws, allocationOf(resource));
    if (!live) return undefined;
    const properties = { ...pick(live, FIXED), InstanceId: live.InstanceId || undefined, Tags: usersTags(live.Tags) };
    return { ...identify(live), properties };
  },

  find: (creation) => addresses.owned(creation).then((live) => live && identify(live)),
  list: async ({ aws }) => (await addresses.where(aws, {})).map((live) => identify(live).id),

  async delete(resource) {
    const { aws, properties } = resource;
    await takeFromInstance(resource);
    const input = { AllocationId: allocationOf(resource), NetworkBorderGroup: properties.NetworkBorderGroup };
    await aws.sendIfExists(ec2, new ReleaseAddressCommand(input));
  },
});
