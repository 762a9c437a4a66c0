import { CreateSecurityGroupCommand, DeleteSecurityGroupCommand, type SecurityGroupRule } from '@aws-sdk/client-ec2';
import type { Aws } from '../../../aws/aws.ts';
import { present } from '../../../aws/present.ts';
import { ec2 } from '../../../aws/services/ec2.ts';
import { SECOND } from '../../../core/clock.ts';
import type { SecurityGroup, SecurityGroupAttribute } from '../../../schema/generated/aws-ec2.ts';
import { defineProvider } from '../../define.ts';
import { compareLists, facetsOf } from '../../parts/facets.ts';
import { emptyUnlessGiven } from '../../parts/readings.ts';
import { usersTags } from '../../parts/tags.ts';
import type { Existing } from '../../provider.ts';
import { deleteOnceFree, INTERFACES_LINGER } from '../interfaces.ts';
import { ec2Tags, tagSpecifications } from '../kind.ts';
import { securityGroups, vpcs } from '../kinds.ts';
import { ALLOW_ALL, claimOf, type Direction, isAllowAll, keyOf, liveRules, type Rule, ruleOf, Rules } from './rules.ts';

const LISTS = { ingress: 'SecurityGroupIngress', egress: 'SecurityGroupEgress' } as const;

/** As in CloudFormation, `Ref` is the name of a group that names no VPC. */
function identify(id: string, name: string, { VpcId }: SecurityGroup) {
  return { id, ref: VpcId === undefined ? name : id, attributes: { GroupId: id, Id: id, VpcId } };
}

const defaultVpc = async (aws: Aws) => (await vpcs.where(aws, { 'is-default': 'true' }))[0]?.VpcId;

/** The first listed egress rule takes the place of allow-all, which nothing brings back. */
const listed = (direction: Direction) =>
  facetsOf<SecurityGroup>().together([LISTS[direction]], async ({ aws, id, previous, properties, heldByAnother }) => {
    const wanted: readonly Rule[] = properties[LISTS[direction]] ?? [];
    const had: readonly Rule[] = previous[LISTS[direction]] ?? [];
    const before = direction === 'egress' && had.length === 0 && wanted.length > 0 ? ALLOW_ALL : had;
    const { put, removed } = compareLists(before, wanted, keyOf);
    const isThere = (rule: Rule) => before.some((other) => keyOf(other) === keyOf(rule));
    const rules = new Rules(aws, id, direction);
    const added = new Map(put.filter((rule) => !isThere(rule)).map((rule) => [keyOf(rule), rule]));
    await rules.add([...added.values()]);
    // A default may have gone since the group was made.
    for (const rule of (before === had ? put : wanted).filter(isThere)) await rules.put(rule);
    await rules.revoke(removed.filter((rule) => !heldByAnother(claimOf(id, direction, rule))));
  });

/** The listed rules as they were written, and any others that are neither a default nor another resource's. */
async function ownRules(
  { aws, id, properties, heldByAnother }: Existing<SecurityGroup>,
  direction: Direction,
  all: readonly SecurityGroupRule[],
): Promise<Rule[]> {
  const written: readonly Rule[] = properties[LISTS[direction]] ?? [];
  const rules = new Rules(aws, id, direction);
  const found = await Promise.all(written.map((rule) => rules.among(all, rule)));
  const keepsDefaults = written.length === 0 || written.some((rule) => isAllowAll(direction, rule));
  const isAnothers = (rule: Rule) =>
    [id, properties.GroupName ?? id].some((group) => heldByAnother(claimOf(group, direction, rule)));
  const others = all
    .filter((live) => live.IsEgress === (direction === 'egress') && !found.includes(live))
    .map(ruleOf)
    .filter((rule) => !isAnothers(rule) && !(keepsDefaults && isAllowAll(direction, rule)));
  return [...written.flatMap((rule, i) => (found[i] ? { ...rule, Description: found[i].Description } : [])), ...others];
}

export const securityGroup = defineProvider<SecurityGroup, SecurityGroupAttribute>({
  type: 'AWS::EC2::SecurityGroup',
  identity: {
    by: 'name',
    property: 'GroupName',
    within: ['VpcId'],
    generated: { maxLength: 255, stem: (stack, id) => [stack.replace(/^sg-/i, 'sg'), id] },
  },
  ref: 'accepted',
  attributes: { GroupId: { from: 'accepted' }, Id: { from: 'accepted' }, VpcId: { from: 'ready' } },
  timeout: INTERFACES_LINGER,
  reading: { unset: emptyUnlessGiven(LISTS.ingress, LISTS.egress) },
  createdWith: ['GroupName', 'GroupDescription', 'VpcId', 'Tags'],
  facets: [listed('ingress'), listed('egress'), ec2Tags()],

  alsoHolds: (properties, id) =>
    (['ingress', 'egress'] as const).flatMap((direction) =>
      (properties[LISTS[direction]] ?? []).map((rule) => claimOf(id, direction, rule)),
    ),

  async create(creation) {
    const { aws, name, properties } = creation;
    const { GroupDescription: Description, VpcId } = properties;
    const input = {
      GroupName: name,
      Description,
      VpcId,
      TagSpecifications: tagSpecifications('security-group', creation),
    };
    const { GroupId } = await aws.send(ec2, new CreateSecurityGroupCommand(input));
    return identify(present(GroupId, "the group's id"), name, properties);
  },

  async settle({ aws, id, properties }) {
    const wait = { waitingFor: 'EC2 to show the group', expected: SECOND };
    return { VpcId: properties.VpcId ?? (await securityGroups.until(aws, id, wait, () => true)).VpcId };
  },

  async read(resource) {
    const { aws, id, properties } = resource;
    const live = await securityGroups.live(aws, id);
    if (!live) return undefined;
    const rules = await liveRules(aws, id);
    const { GroupName = '', Description, VpcId } = live;
    return {
      ...identify(id, GroupName, properties),
      attributes: { GroupId: id, Id: id, VpcId },
      properties: {
        GroupName,
        GroupDescription: Description,
        VpcId,
        SecurityGroupIngress: await ownRules(resource, 'ingress', rules),
        SecurityGroupEgress: await ownRules(resource, 'egress', rules),
        Tags: usersTags(live.Tags),
      },
    };
  },

  async find({ aws, name, properties }) {
    const vpcId = properties.VpcId ?? (await defaultVpc(aws));
    const groups = vpcId === undefined ? [] : await securityGroups.where(aws, { 'vpc-id': vpcId, 'group-name': name });
    // The filter takes * and ? as wildcards.
    const live = groups.find(({ GroupName }) => GroupName === name);
    return live && identify(securityGroups.idOf(live), name, properties);
  },

  list: securityGroups.list,
  delete: ({ aws, id }) => deleteOnceFree(aws, 'group-id', id, new DeleteSecurityGroupCommand({ GroupId: id })),
});
