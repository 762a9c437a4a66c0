import { CreateNetworkAclCommand, DeleteNetworkAclCommand } from '@aws-sdk/client-ec2';
import { ec2 } from '../../../aws/services/ec2.ts';
import type { NetworkAcl, NetworkAclAttribute } from '../../../schema/generated/aws-ec2.ts';
import { defineProvider } from '../../define.ts';
import { usersTags } from '../../parts/tags.ts';
import { ec2Tags, tagSpecifications } from '../kind.ts';
import { networkAcls } from '../kinds.ts';

const identify = (id: string) => ({ id, ref: id, attributes: { Id: id } });

export const networkAcl = defineProvider<NetworkAcl, NetworkAclAttribute>({
  type: 'AWS::EC2::NetworkAcl',
  identity: { by: 'assignment', repeats: 'with-token' },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' } },
  createdWith: ['VpcId', 'Tags'],
  facets: [ec2Tags()],

  async create(creation) {
    const { aws, properties, token } = creation;
    const TagSpecifications = tagSpecifications('network-acl', creation);
    const command = new CreateNetworkAclCommand({ VpcId: properties.VpcId, ClientToken: token, TagSpecifications });
    return identify(networkAcls.idOf((await aws.send(ec2, command)).NetworkAcl));
  },

  async read({ aws, id }) {
    const live = await networkAcls.live(aws, id);
    return live && { ...identify(id), properties: { VpcId: live.VpcId, Tags: usersTags(live.Tags) } };
  },

  find: (creation) => networkAcls.owned(creation).then((live) => live && identify(networkAcls.idOf(live))),
  list: networkAcls.list,

  async delete({ aws, id }) {
    await aws.sendIfExists(ec2, new DeleteNetworkAclCommand({ NetworkAclId: id }));
  },
});
