import type { SecurityGroupRule } from '@aws-sdk/client-ec2';
import { isAwsError, tolerating } from '../../../aws/aws-error.ts';
import type { Aws } from '../../../aws/aws.ts';
import { present } from '../../../aws/present.ts';
import { CrowflyError } from '../../../core/errors.ts';
import type { SecurityGroupEgress, SecurityGroupIngress } from '../../../schema/generated/aws-ec2.ts';
import { defineProvider } from '../../define.ts';
import { facetsOf } from '../../parts/facets.ts';
import { securityGroups, vpcs } from '../kinds.ts';
import { ALLOW_ALL, claimOf, type Direction, DUPLICATE, isAllowAll, keyOf, liveRules, ruleOf, Rules } from './rules.ts';

type Standalone = SecurityGroupIngress & Partial<SecurityGroupEgress>;

const COMMON = ['GroupId', 'Description', 'FromPort', 'ToPort', 'CidrIp', 'CidrIpv6'] as const;

function identify(live: SecurityGroupRule | undefined) {
  const Id = present(live?.SecurityGroupRuleId, "the rule's id");
  return { id: Id, ref: Id, attributes: { Id } };
}

/** A name, even in `GroupId`, stands for a group of the default VPC: that is such a group's `Ref`. */
async function groupOf(aws: Aws, { GroupId, GroupName }: Standalone): Promise<string | undefined> {
  const given = GroupId ?? GroupName;
  if (given === undefined || given.startsWith('sg-')) return given;
  const [home] = await vpcs.where(aws, { 'is-default': 'true' });
  return home && (await securityGroups.where(aws, { 'vpc-id': home.VpcId, 'group-name': given }))[0]?.GroupId;
}

async function requiredGroup(aws: Aws, rule: Standalone): Promise<string> {
  const groupId = await groupOf(aws, rule);
  if (groupId !== undefined) return groupId;
  throw new CrowflyError({
    code: 'invalid-property',
    summary: 'it names no security group that exists',
    next: 'set GroupId.',
  });
}

const facets = facetsOf<Standalone>();

/** Runs once, straight after the create, which leaves the protocol unrecorded so that a crash cannot skip this. */
const closeTheRest = facets.together(['IpProtocol'], async ({ aws, properties, heldByAnother }) => {
  const groupId = await requiredGroup(aws, properties);
  const rules = new Rules(aws, groupId, 'egress');
  if (isAllowAll('egress', properties)) await rules.put(properties);
  await rules.revoke(
    ALLOW_ALL.filter((rule) => keyOf(rule) !== keyOf(properties) && !heldByAnother(claimOf(groupId, 'egress', rule))),
  );
});

/** False for what an egress rule's create records. Its open update has the whole rule. */
const isWhole = (rule: Partial<Standalone>) => rule.IpProtocol !== undefined;

function standaloneRule(type: string, direction: Direction, createdWith: readonly (keyof Standalone)[]) {
  const rulesOf = async (aws: Aws, rule: Standalone) => new Rules(aws, await requiredGroup(aws, rule), direction);
  const claim = (rule: Standalone) => claimOf(rule.GroupId ?? rule.GroupName ?? '', direction, rule);
  async function describe(aws: Aws, rule: Standalone) {
    const groupId = await groupOf(aws, rule);
    return groupId === undefined ? undefined : new Rules(aws, groupId, direction).find(rule);
  }
  const description = facets.together(['Description'], async ({ aws, properties }) => {
    await (await rulesOf(aws, properties)).put(properties);
  });

  return defineProvider<Standalone, 'Id'>({
    identity: { by: 'place', within: ['GroupId', 'GroupName'] },
    ref: 'ready',
    attributes: { Id: { from: 'ready' } },
    // The group's own lists come first, since they decide what becomes of its default.
    needsReady: true,
    claims: (rule) => (isWhole(rule) ? [claim(rule)] : []),
    type,
    createdWith: [...COMMON, ...createdWith],
    facets: direction === 'egress' ? [closeTheRest, description] : [description],

    async create({ aws, properties }) {
      const rules = await rulesOf(aws, properties);
      const made = await rules.authorize([properties]).catch((error: unknown) => {
        if (!isAwsError(error, DUPLICATE) || !isAllowAll(direction, properties)) throw error;
      });
      return identify(made?.SecurityGroupRules?.[0] ?? (await rules.find(properties)));
    },

    async read({ aws, properties }) {
      const live = await describe(aws, properties);
      // It was found by all that it says but its description, so that is the only thing that can differ.
      return (
        live && {
          ...identify(live),
          properties: { ...ruleOf(live), GroupId: live.GroupId, ...properties, Description: live.Description },
        }
      );
    },

    async find({ aws, properties }) {
      const live = await describe(aws, properties);
      // A group's default stands in nobody's way.
      return live && !(isAllowAll(direction, properties) && !live.Description) ? identify(live) : undefined;
    },

    async list({ aws }) {
      return (await liveRules(aws))
        .filter(({ IsEgress }) => IsEgress === (direction === 'egress'))
        .map((live) => identify(live).id);
    },

    async delete({ aws, properties, heldByAnother }) {
      const groupId = await groupOf(aws, properties);
      if (groupId === undefined || !isWhole(properties) || heldByAnother(claim(properties))) return;
      const rules = new Rules(aws.with({ history: undefined }), groupId, direction);
      await tolerating(rules.revoke([properties]), 'InvalidGroup.NotFound');
    },
  });
}

export const ingress = standaloneRule('AWS::EC2::SecurityGroupIngress', 'ingress', [
  'IpProtocol',
  'GroupName',
  'SourcePrefixListId',
  'SourceSecurityGroupId',
  'SourceSecurityGroupName',
  'SourceSecurityGroupOwnerId',
]);
export const egress = standaloneRule('AWS::EC2::SecurityGroupEgress', 'egress', [
  'DestinationPrefixListId',
  'DestinationSecurityGroupId',
]);
