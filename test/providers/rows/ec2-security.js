import { EC2 } from '@aws-sdk/client-ec2';
import { ACCOUNT, tags, uniqueName } from '../../support/aws.js';
import { givenNetwork, only, tagsOf } from '../../support/ec2.js';

const https = { IpProtocol: 'tcp', FromPort: 443, ToPort: 443 };
const ALL = '-1 0.0.0.0/0';

/** A group's rules in one direction, each as "protocol peer description". */
function shown(permissions) {
  return permissions
    .flatMap(({ IpProtocol, IpRanges = [], Ipv6Ranges = [], PrefixListIds = [], UserIdGroupPairs = [] }) =>
      [...IpRanges, ...Ipv6Ranges, ...PrefixListIds, ...UserIdGroupPairs].map((peer) =>
        [IpProtocol, peer.CidrIp ?? peer.CidrIpv6 ?? peer.PrefixListId ?? peer.GroupId, peer.Description]
          .filter(Boolean)
          .join(' '),
      ),
    )
    .sort();
}

async function observeGroup(sandbox, id) {
  const [live] = (await sandbox.client(EC2).describeSecurityGroups(only('group-id', id))).SecurityGroups;
  return (
    live && {
      ...live,
      in: shown(live.IpPermissions),
      out: shown(live.IpPermissionsEgress),
      tags: Object.entries(tagsOf(live)),
    }
  );
}

async function observeRule(sandbox, { id }) {
  const { SecurityGroupRules } = await sandbox.client(EC2).describeSecurityGroupRules({});
  const live = SecurityGroupRules.find(({ SecurityGroupRuleId }) => SecurityGroupRuleId === id);
  return live && observeGroup(sandbox, live.GroupId);
}

async function given(sandbox) {
  const ec2 = sandbox.client(EC2);
  const { PrefixList } = await ec2.createManagedPrefixList({
    PrefixListName: 'offices',
    MaxEntries: 1,
    AddressFamily: 'IPv4',
  });
  const [name, peerName] = [uniqueName('classic'), uniqueName('peer')];
  const [, peer] = await Promise.all(
    [name, peerName].map((GroupName) => ec2.createSecurityGroup({ GroupName, Description: 'in the default VPC' })),
  );
  return { ...(await givenNetwork(sandbox)), list: PrefixList.PrefixListId, name, peerName, peer: peer.GroupId };
}

const described = (rule, direction, peer) =>
  ['one', 'two', undefined].map((Description) => ({
    properties: { ...rule, ...(Description && { Description }) },
    live: { [direction]: [`tcp ${peer} ${Description ?? ''}`.trim()] },
  }));

const UNREAD = ['SecurityGroupIngress', 'SecurityGroupEgress'];
const REPLACES = { 'change IpProtocol': 'it replaces the rule' };

export const rows = [
  {
    type: 'AWS::EC2::SecurityGroup',
    given,
    observe: (sandbox, { id }) => observeGroup(sandbox, id),
    steps({ vpc, group }) {
      const step = (properties, live, more) => ({
        properties: { VpcId: vpc, GroupDescription: 'web', ...properties },
        live,
        unread: UNREAD,
        ...more,
      });
      return [
        step({}, { in: [], out: [ALL] }),
        step(
          {
            SecurityGroupIngress: [
              { ...https, CidrIp: '10.0.0.0/8', Description: 'inside' },
              { ...https, SourceSecurityGroupId: group },
            ],
            SecurityGroupEgress: [{ IpProtocol: '-1', CidrIp: '0.0.0.0/0', Description: 'all' }],
            Tags: tags({ team: 'red' }),
          },
          { in: ['tcp 10.0.0.0/8 inside', `tcp ${group}`], out: [`${ALL} all`], tags: [['team', 'red']] },
        ),
        step(
          {
            SecurityGroupIngress: [
              { ...https, IpProtocol: '6', CidrIp: '10.0.0.0/8' },
              { ...https, CidrIpv6: '::/0' },
            ],
            SecurityGroupEgress: [{ ...https, DestinationSecurityGroupId: group }],
            Tags: tags({ team: 'blue' }),
          },
          { in: ['tcp 10.0.0.0/8', 'tcp ::/0'], out: [`tcp ${group}`], tags: [['team', 'blue']] },
        ),
        step({}, { in: [], out: [], tags: [] }, { updateOnly: true }),
      ];
    },
    replacement: () => ({ GroupName: uniqueName('named'), GroupDescription: 'in the default VPC' }),
  },
  {
    type: 'AWS::EC2::SecurityGroupIngress',
    title: 'from a block',
    given,
    observe: observeRule,
    steps: ({ group }) => described({ GroupId: group, ...https, CidrIp: '10.0.0.0/8' }, 'in', '10.0.0.0/8'),
    replacement: ({ group }) => ({ GroupId: group, ...https, CidrIpv6: '::/0' }),
  },
  {
    type: 'AWS::EC2::SecurityGroupIngress',
    title: 'from a group',
    given,
    observe: observeRule,
    steps: ({ group, otherGroup }) =>
      described(
        { GroupId: group, ...https, SourceSecurityGroupId: otherGroup, SourceSecurityGroupOwnerId: ACCOUNT },
        'in',
        otherGroup,
      ).map((step) => ({ ...step, unread: ['SourceSecurityGroupOwnerId'] })),
    replacement: ({ group, list }) => ({ GroupId: group, ...https, SourcePrefixListId: list }),
  },
  {
    type: 'AWS::EC2::SecurityGroupIngress',
    title: 'by names',
    given,
    observe: observeRule,
    steps: ({ name, peerName, peer }) => [
      {
        properties: { GroupName: name, ...https, SourceSecurityGroupName: peerName },
        live: { in: [`tcp ${peer}`] },
        unread: ['GroupName', 'SourceSecurityGroupName'],
      },
    ],
  },
  {
    type: 'AWS::EC2::SecurityGroupEgress',
    title: 'to a block, in place of allow-all',
    given,
    observe: observeRule,
    steps: ({ group }) => described({ GroupId: group, ...https, CidrIp: '10.0.0.0/8' }, 'out', '10.0.0.0/8'),
    replacement: ({ group }) => ({ GroupId: group, ...https, CidrIpv6: '::/0' }),
    cannot: REPLACES,
  },
  {
    type: 'AWS::EC2::SecurityGroupEgress',
    title: 'to a group',
    given,
    observe: observeRule,
    steps: ({ group, otherGroup }) =>
      described({ GroupId: group, ...https, DestinationSecurityGroupId: otherGroup }, 'out', otherGroup).slice(0, 1),
    replacement: ({ group, list }) => ({ GroupId: group, ...https, DestinationPrefixListId: list }),
  },
  {
    type: 'AWS::EC2::SecurityGroupEgress',
    title: 'that is allow-all',
    given,
    observe: observeRule,
    steps: ({ group }) => [
      {
        properties: { GroupId: group, IpProtocol: '-1', CidrIp: '0.0.0.0/0', Description: 'all' },
        live: { out: [`${ALL} all`] },
      },
    ],
  },
];
