import {
  CreateNetworkAclEntryCommand,
  type CreateNetworkAclEntryCommandInput,
  DeleteNetworkAclEntryCommand,
  ReplaceNetworkAclEntryCommand,
} from '@aws-sdk/client-ec2';
import type { Aws } from '../../../aws/aws.ts';
import { ec2 } from '../../../aws/services/ec2.ts';
import type { NetworkAclEntry as Entry, NetworkAclEntryAttribute } from '../../../schema/generated/aws-ec2.ts';
import { defineProvider } from '../../define.ts';
import { facetsOf } from '../../parts/facets.ts';
import { loosely, pick } from '../../parts/shapes.ts';
import { sameBlock } from '../cidr.ts';
import { networkAcls } from '../kinds.ts';

const RULE = ['Protocol', 'RuleAction', 'CidrBlock', 'Ipv6CidrBlock', 'PortRange', 'Icmp'] as const;
/** Higher numbers are the closing denials that every ACL has. */
const HIGHEST_NUMBER = 32766;

type Place = Pick<Entry, 'NetworkAclId' | 'RuleNumber' | 'Egress'>;

const placeOf = ({ NetworkAclId, RuleNumber, Egress = false }: Place) => ({ NetworkAclId, RuleNumber, Egress });

function identify({ NetworkAclId, RuleNumber, Egress }: Place) {
  const id = `${NetworkAclId}|${Egress ? 'egress' : 'ingress'}|${RuleNumber}`;
  return { id, ref: id, attributes: { Id: id } };
}

const requestFor = (entry: Entry) =>
  loosely<CreateNetworkAclEntryCommandInput>({
    ...placeOf(entry),
    ...pick(entry, ['RuleAction', 'CidrBlock', 'Ipv6CidrBlock', 'PortRange']),
    Protocol: String(entry.Protocol),
    IcmpTypeCode: entry.Icmp,
  });

async function describe(aws: Aws, { NetworkAclId, RuleNumber, Egress = false }: Place) {
  const acl = await networkAcls.live(aws, NetworkAclId);
  return acl?.Entries?.find((live) => live.RuleNumber === RuleNumber && live.Egress === Egress);
}

const rule = facetsOf<Entry>().together(RULE, async ({ aws, properties }) => {
  await aws.send(ec2, new ReplaceNetworkAclEntryCommand(requestFor(properties)));
});

export const networkAclEntry = defineProvider<Entry, NetworkAclEntryAttribute>({
  type: 'AWS::EC2::NetworkAclEntry',
  identity: { by: 'place', within: ['NetworkAclId'] },
  ref: 'ready',
  attributes: { Id: { from: 'ready' } },
  defaults: { Egress: false },
  servedBy: 'NetworkAclId',
  createdWith: ['NetworkAclId', 'RuleNumber', 'Egress', ...RULE],
  facets: [rule],

  async create({ aws, properties }) {
    await aws.send(ec2, new CreateNetworkAclEntryCommand(requestFor(properties)));
    return identify(properties);
  },

  async read({ aws, properties }) {
    const live = await describe(aws, properties);
    if (!live) return undefined;
    const block = (name: 'CidrBlock' | 'Ipv6CidrBlock') =>
      sameBlock(live[name], properties[name]) ? properties[name] : live[name];
    return {
      ...identify(properties),
      properties: {
        ...placeOf(properties),
        ...pick(live, ['RuleAction', 'PortRange']),
        Protocol: Number(live.Protocol),
        CidrBlock: block('CidrBlock'),
        Ipv6CidrBlock: block('Ipv6CidrBlock'),
        Icmp: live.IcmpTypeCode,
      },
    };
  },

  find: async ({ aws, properties }) => (await describe(aws, properties)) && identify(properties),

  async list({ aws }) {
    return (await networkAcls.where(aws, {})).flatMap((acl) =>
      (acl.Entries ?? []).flatMap(({ RuleNumber = Infinity, Egress }) =>
        RuleNumber > HIGHEST_NUMBER ? [] : identify({ NetworkAclId: networkAcls.idOf(acl), RuleNumber, Egress }).id,
      ),
    );
  },

  deletedWith: ({ NetworkAclId }) => ({ type: 'AWS::EC2::NetworkAcl', id: NetworkAclId }),

  async delete({ aws, properties }) {
    await aws.sendIfExists(ec2, new DeleteNetworkAclEntryCommand(placeOf(properties)));
  },
});
