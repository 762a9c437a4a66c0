import { CreateInternetGatewayCommand, DeleteInternetGatewayCommand } from '@aws-sdk/client-ec2';
import { ec2 } from '../../../aws/services/ec2.ts';
import type { InternetGateway, InternetGatewayAttribute } from '../../../schema/generated/aws-ec2.ts';
import { defineProvider } from '../../define.ts';
import { usersTags } from '../../parts/tags.ts';
import { ec2Tags, tagSpecifications } from '../kind.ts';
import { internetGateways } from '../kinds.ts';

const identify = (id: string) => ({ id, ref: id, attributes: { InternetGatewayId: id } });

export const internetGateway = defineProvider<InternetGateway, InternetGatewayAttribute>({
  type: 'AWS::EC2::InternetGateway',
  identity: { by: 'assignment' },
  ref: 'accepted',
  attributes: { InternetGatewayId: { from: 'accepted' } },
  createdWith: ['Tags'],
  facets: [ec2Tags()],

  async create(creation) {
    const TagSpecifications = tagSpecifications('internet-gateway', creation);
    const made = await creation.aws.send(ec2, new CreateInternetGatewayCommand({ TagSpecifications }));
    return identify(internetGateways.idOf(made.InternetGateway));
  },

  async read({ aws, id }) {
    const live = await internetGateways.live(aws, id);
    return live && { ...identify(id), properties: { Tags: usersTags(live.Tags) } };
  },

  find: (creation) => internetGateways.owned(creation).then((live) => live && identify(internetGateways.idOf(live))),
  list: internetGateways.list,

  async delete({ aws, id }) {
    await aws.sendIfExists(ec2, new DeleteInternetGatewayCommand({ InternetGatewayId: id }));
  },
});
