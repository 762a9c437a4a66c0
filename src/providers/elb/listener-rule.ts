import {
  CreateRuleCommand,
  type CreateRuleInput,
  DeleteRuleCommand,
  DescribeRulesCommand,
  ModifyRuleCommand,
  type ModifyRuleInput,
  type Rule,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { present } from '../../aws/present.ts';
import { elb } from '../../aws/services/elb.ts';
import { allFinished } from '../../core/collections.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { ListenerRule, ListenerRuleAttribute } from '../../schema/generated/aws-elasticloadbalancingv2.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import { loosely, pick, unlessEmpty } from '../parts/shapes.ts';
import { listenerArns, rulesOf } from './listings.ts';
import { listenerOfRule } from './names.ts';
import { priorityClaim, setPriority } from './rule-priorities.ts';
import { elbTags, readTags, tagsAtCreation } from './tags.ts';

const CONTENT = ['Actions', 'Conditions', 'Transforms'] as const;

const facets = facetsOf<ListenerRule>();

function identify(live: Rule | undefined) {
  const id = present(live?.RuleArn, "the rule's ARN");
  return { id, ref: id, attributes: { RuleArn: id, IsDefault: live?.IsDefault ?? false } };
}

/** The schema calls it optional. */
function listenerOf({ ListenerArn }: ListenerRule): string {
  if (ListenerArn !== undefined) return ListenerArn;
  throw new CrowflyError({
    code: 'invalid-property',
    summary: 'the rule has no ListenerArn',
    next: 'name the listener that it belongs to.',
  });
}

// Only what has changed is sent, since a blue/green deployment rewrites the actions.
const content = facets.merged(
  { Actions: KEEP, Conditions: KEEP, Transforms: [] },
  async ({ Transforms, ...patch }, { aws, id }) => {
    const transforms = Transforms?.length === 0 ? { ResetTransforms: true } : { Transforms };
    await aws.send(elb, new ModifyRuleCommand(loosely<ModifyRuleInput>({ RuleArn: id, ...patch, ...transforms })));
  },
);

export const listenerRule = defineProvider<ListenerRule, ListenerRuleAttribute>({
  type: 'AWS::ElasticLoadBalancingV2::ListenerRule',
  identity: { by: 'place', within: ['ListenerArn'] },
  ref: 'accepted',
  attributes: { RuleArn: { from: 'accepted' }, IsDefault: { from: 'accepted' } },
  servedBy: 'ListenerArn',
  sensitive: ['Actions.AuthenticateOidcConfig.ClientSecret'],
  createdWith: ['ListenerArn', 'Priority', ...CONTENT, 'Tags'],
  facets: [facets.together(['Priority'], setPriority), content, elbTags()],
  alsoHolds: ({ Priority }, id) => [priorityClaim(id, Priority)],

  async create({ aws, properties }) {
    const input = loosely<CreateRuleInput>({
      ...pick(properties, ['Priority', 'Actions', 'Conditions']),
      ListenerArn: listenerOf(properties),
      Transforms: unlessEmpty(properties.Transforms),
      Tags: tagsAtCreation(properties),
    });
    return identify((await aws.send(elb, new CreateRuleCommand(input))).Rules?.[0]);
  },

  async read({ aws, id }) {
    const [live] = (await aws.sendIfExists(elb, new DescribeRulesCommand({ RuleArns: [id] })))?.Rules ?? [];
    if (!live) return undefined;
    const properties = {
      // The SDK types even the members that AWS always sends as possibly absent.
      ...(pick(live, CONTENT) as Partial<ListenerRule>),
      ListenerArn: listenerOfRule(id),
      Priority: Number(live.Priority),
      Tags: await readTags(aws, id),
    };
    return { ...identify(live), properties };
  },

  async find({ aws, properties }) {
    const rules = await rulesOf(aws, listenerOf(properties));
    return rules.filter(({ Priority }) => Number(Priority) === properties.Priority).map(identify)[0];
  },

  async list({ aws }) {
    const rules = await allFinished((await listenerArns(aws)).map((arn) => rulesOf(aws, arn)));
    return rules.flat().map((live) => identify(live).id);
  },

  async delete({ aws, id }) {
    await aws.sendIfExists(elb, new DeleteRuleCommand({ RuleArn: id }));
  },
});
