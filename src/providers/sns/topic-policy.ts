import type { Aws } from '../../aws/aws.ts';
import { sns } from '../../aws/services/sns.ts';
import { allFinished } from '../../core/collections.ts';
import { isObject, type Json, sameJson } from '../../core/json.ts';
import type { TopicPolicy, TopicPolicyAttribute } from '../../schema/generated/aws-sns.ts';
import { defineProvider } from '../define.ts';
import { attachment } from '../parts/attachment.ts';
import { parsed, text } from '../parts/shapes.ts';
import { near, ownerOf, setTopicAttribute, topicArns, topicAttributes } from './topics.ts';

const OWNERS_ACTIONS = [
  'GetTopicAttributes',
  'SetTopicAttributes',
  'AddPermission',
  'RemovePermission',
  'DeleteTopic',
  'Subscribe',
  'ListSubscriptionsByTopic',
  'Publish',
];

const ownersStatement = (arn: string) => ({
  Sid: '__default_statement_ID',
  Effect: 'Allow',
  Principal: { AWS: '*' },
  Action: OWNERS_ACTIONS.map((action) => `SNS:${action}`),
  Resource: arn,
  Condition: { StringEquals: { 'AWS:SourceOwner': ownerOf(arn) } },
});

/** A topic cannot be without a policy. This is the one that SNS gives it. */
const defaultPolicy = (arn: string) => ({
  Version: '2008-10-17',
  Id: '__default_policy_ID',
  Statement: [ownersStatement(arn)],
});

/** The ids prove nothing, because editing keeps them. The list of actions varies with the topic's age. */
function isDefault(policy: Json | undefined, arn: string): boolean {
  const [statement, ...more] = isObject(policy) && Array.isArray(policy.Statement) ? policy.Statement : [];
  const anyAction = { Action: undefined };
  return (
    more.length === 0 &&
    isObject(statement) &&
    sameJson({ ...statement, ...anyAction }, { ...ownersStatement(arn), ...anyAction })
  );
}

async function policyOf(aws: Aws, arn: string) {
  const policy = parsed((await topicAttributes(aws, arn))?.Policy);
  return isDefault(policy, arn) ? undefined : policy;
}

const onTopics = attachment<TopicPolicy, string>({
  where: ['Topics'],
  targets: ({ Topics = [] }) => Topics,
  claim: (arn) => arn,
  get: (arn, { aws }) => policyOf(aws, arn),
  put: (arn, document, { aws }) => near(aws, arn).send(sns, setTopicAttribute(arn, 'Policy', text(document))),
  remove: (arn, { aws }) =>
    near(aws, arn).sendIfExists(sns, setTopicAttribute(arn, 'Policy', text(defaultPolicy(arn)))),
});

export const topicPolicy = defineProvider<TopicPolicy, TopicPolicyAttribute>({
  type: 'AWS::SNS::TopicPolicy',
  identity: { by: 'place', within: ['Topics'], shared: true },
  ...onTopics.provider,

  async read({ id, ref, attributes, properties, ...context }) {
    const found = await onTopics.documents(properties, context);
    const Topics = found.map(({ target }) => target);
    return found[0] && { id, ref, attributes, properties: { Topics, PolicyDocument: found[0].document } };
  },

  async list({ aws }) {
    const arns = await topicArns(aws);
    const policies = await allFinished(arns.map((arn) => policyOf(aws, arn)));
    return arns.filter((_, i) => policies[i] !== undefined);
  },
});
