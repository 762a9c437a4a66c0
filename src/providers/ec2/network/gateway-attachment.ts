import {
  AttachInternetGatewayCommand,
  AttachVpnGatewayCommand,
  DescribeVpnGatewaysCommand,
  DetachInternetGatewayCommand,
  DetachVpnGatewayCommand,
} from '@aws-sdk/client-ec2';
import type { Aws } from '../../../aws/aws.ts';
import { ec2 } from '../../../aws/services/ec2.ts';
import { SECOND } from '../../../core/clock.ts';
import { CrowflyError } from '../../../core/errors.ts';
import type { VPCGatewayAttachment, VPCGatewayAttachmentAttribute } from '../../../schema/generated/aws-ec2.ts';
import { defineProvider } from '../../define.ts';
import { filters } from '../kind.ts';
import { internetGateways } from '../kinds.ts';

type Attachment = VPCGatewayAttachment;

const VPN_ATTACHMENT_TAKES = 20 * SECOND;

function identify({ VpcId, VpnGatewayId }: Attachment) {
  const AttachmentType = VpnGatewayId === undefined ? 'IGW' : 'VPN';
  const id = `${AttachmentType}|${VpcId}`;
  return { id, ref: id, attributes: { AttachmentType } };
}

/** Those of one VPC, or of all. */
async function attachments(aws: Aws, kind: 'IGW' | 'VPN', vpcId?: string) {
  const onVpc = { 'attachment.vpc-id': vpcId };
  const all =
    kind === 'IGW'
      ? (await internetGateways.where(aws, onVpc)).flatMap(({ InternetGatewayId, Attachments = [] }) =>
          Attachments.map(({ VpcId = '', State }) => ({
            State,
            properties: { VpcId, InternetGatewayId } as Attachment,
          })),
        )
      : ((await aws.send(ec2, new DescribeVpnGatewaysCommand({ Filters: filters(onVpc) }))).VpnGateways ?? []).flatMap(
          ({ VpnGatewayId, VpcAttachments = [] }) =>
            VpcAttachments.map(({ VpcId = '', State }) => ({
              State,
              properties: { VpcId, VpnGatewayId } as Attachment,
            })),
        );
  return all.filter(
    ({ State, properties }) => State !== 'detached' && (vpcId ?? properties.VpcId) === properties.VpcId,
  );
}

async function inPlaceOf(aws: Aws, wanted: Attachment) {
  return (await attachments(aws, wanted.VpnGatewayId === undefined ? 'IGW' : 'VPN', wanted.VpcId))[0];
}

export const gatewayAttachment = defineProvider<Attachment, VPCGatewayAttachmentAttribute>({
  type: 'AWS::EC2::VPCGatewayAttachment',
  identity: { by: 'place', within: ['VpcId'] },
  ref: 'ready',
  attributes: { AttachmentType: { from: 'ready' } },
  replacedBy: ['InternetGatewayId', 'VpnGatewayId'],
  // A VPC has one gateway of each kind, and a gateway one VPC.
  deleteFirstWhenSame: [],
  createdWith: ['VpcId', 'InternetGatewayId', 'VpnGatewayId'],
  facets: [],

  async create({ aws, properties }) {
    const { VpcId, InternetGatewayId, VpnGatewayId } = properties;
    if ((InternetGatewayId === undefined) === (VpnGatewayId === undefined)) {
      const summary = 'it needs exactly one of InternetGatewayId and VpnGatewayId';
      throw new CrowflyError({ code: 'invalid-property', summary, next: 'give each gateway its own attachment.' });
    }
    if (VpnGatewayId) await aws.send(ec2, new AttachVpnGatewayCommand({ VpcId, VpnGatewayId }));
    else await aws.send(ec2, new AttachInternetGatewayCommand({ VpcId, InternetGatewayId }));
    return { ...identify(properties), ready: !VpnGatewayId };
  },

  async settle({ aws, properties }) {
    const wait = { waitingFor: 'the gateway to be attached', expected: VPN_ATTACHMENT_TAKES };
    await aws.until(wait, async () => /^(attached|available)$/.test((await inPlaceOf(aws, properties))?.State ?? ''));
  },

  async read({ aws, properties }) {
    const live = await inPlaceOf(aws, properties);
    return live && live.State !== 'detaching' ? { ...identify(properties), properties: live.properties } : undefined;
  },

  find: async ({ aws, properties }) => (await inPlaceOf(aws, properties)) && identify(properties),

  async list({ aws }) {
    const all = await Promise.all([attachments(aws, 'IGW'), attachments(aws, 'VPN')]);
    return all.flat().map(({ properties }) => identify(properties).id);
  },

  async delete({ aws, properties }) {
    const { VpcId, InternetGatewayId, VpnGatewayId } = properties;
    if (!VpnGatewayId) {
      await aws.sendIfExists(ec2, new DetachInternetGatewayCommand({ VpcId, InternetGatewayId }));
      return;
    }
    const isThere = async () => (await inPlaceOf(aws, properties))?.properties.VpnGatewayId === VpnGatewayId;
    if (await isThere()) await aws.sendIfExists(ec2, new DetachVpnGatewayCommand({ VpcId, VpnGatewayId }));
    await aws.until(
      { waitingFor: 'the gateway to be detached', expected: VPN_ATTACHMENT_TAKES },
      async () => !(await isThere()),
    );
  },
});
