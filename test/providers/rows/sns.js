import { SNS } from '@aws-sdk/client-sns';
import { ACCOUNT, ifExists, policy, tags, uniqueName } from '../../support/aws.js';

const json = (text) => (text && text !== '{}' ? JSON.parse(text) : null);
const role = (name) => `arn:aws:iam::${ACCOUNT}:role/${name}`;
const queue = (name) => `arn:aws:sqs:us-east-1:${ACCOUNT}:${name}`;

async function observeTopic(sandbox, { id: TopicArn }) {
  const sns = sandbox.client(SNS);
  const live = (await ifExists(sns.getTopicAttributes({ TopicArn })))?.Attributes;
  if (!live) return undefined;
  const { Subscriptions = [] } = await sns.listSubscriptionsByTopic({ TopicArn });
  return {
    ...live,
    key: live.KmsMasterKeyId || null,
    archive: json(live.ArchivePolicy),
    roles: Object.entries(live)
      .filter(([name, value]) => name.endsWith('RoleArn') && value)
      .map((entry) => entry.join(' '))
      .toSorted(),
    protection: json((await sns.getDataProtectionPolicy({ ResourceArn: TopicArn })).DataProtectionPolicy),
    endpoints: Subscriptions.map(({ Endpoint }) => Endpoint),
    tags: (await sns.listTagsForResource({ ResourceArn: TopicArn })).Tags ?? [],
  };
}

async function givenTopics(sandbox) {
  const create = async (Name, Attributes) => (await sandbox.client(SNS).createTopic({ Name, Attributes })).TopicArn;
  return {
    first: await create(uniqueName('first')),
    second: await create(uniqueName('second')),
    fifo: await create(`${uniqueName('ordered')}.fifo`, { FifoTopic: 'true' }),
  };
}

async function observeSubscription(sandbox, { id: SubscriptionArn }) {
  const live = (await ifExists(sandbox.client(SNS).getSubscriptionAttributes({ SubscriptionArn })))?.Attributes;
  if (!live) return undefined;
  const { DeliveryPolicy, FilterPolicy, RedrivePolicy, ReplayPolicy } = live;
  return {
    ...live,
    delivery: json(DeliveryPolicy),
    filter: json(FilterPolicy),
    redrive: json(RedrivePolicy),
    replay: json(ReplayPolicy),
  };
}

const protection = (Name) => ({
  Name,
  Version: '2021-06-01',
  Statement: [
    {
      DataDirection: 'Inbound',
      Principal: ['*'],
      DataIdentifier: ['arn:aws:dataprotection::aws:data-identifier/Address'],
      Operation: { Deny: {} },
    },
  ],
});
const inline = (...names) => names.map((name) => ({ Protocol: 'sqs', Endpoint: queue(name) }));

const topicRows = [
  {
    type: 'AWS::SNS::Topic',
    title: 'standard',
    observe: observeTopic,
    steps: () => [
      {
        properties: {
          ContentBasedDeduplication: false,
          DataProtectionPolicy: protection('first'),
          DeliveryStatusLogging: [
            { Protocol: 'http/s', SuccessFeedbackRoleArn: role('a'), SuccessFeedbackSampleRate: '10' },
            { Protocol: 'sqs', SuccessFeedbackRoleArn: role('b'), FailureFeedbackRoleArn: role('c') },
          ],
          DisplayName: 'First',
          KmsMasterKeyId: 'alias/first',
          MaximumMessageSize: 2048,
          SignatureVersion: '1',
          Subscription: inline('a', 'b'),
          Tags: tags({ team: 'red', stage: 'test' }),
          TracingConfig: 'PassThrough',
        },
        live: {
          DisplayName: 'First',
          HTTPSuccessFeedbackSampleRate: '10',
          MaximumMessageSize: '2048',
          SignatureVersion: '1',
          TracingConfig: 'PassThrough',
          key: 'alias/first',
          roles: [
            `HTTPSuccessFeedbackRoleArn ${role('a')}`,
            `SQSFailureFeedbackRoleArn ${role('c')}`,
            `SQSSuccessFeedbackRoleArn ${role('b')}`,
          ],
          protection: protection('first'),
          endpoints: [queue('a'), queue('b')],
          tags: tags({ team: 'red', stage: 'test' }),
        },
      },
      {
        properties: {
          DataProtectionPolicy: protection('second'),
          DeliveryStatusLogging: [{ Protocol: 'sqs', FailureFeedbackRoleArn: role('d') }],
          DisplayName: 'Second',
          KmsMasterKeyId: 'alias/second',
          MaximumMessageSize: 4096,
          SignatureVersion: '2',
          Subscription: inline('b', 'c'),
          Tags: tags({ team: 'blue' }),
          TracingConfig: 'Active',
        },
        live: {
          DisplayName: 'Second',
          MaximumMessageSize: '4096',
          SignatureVersion: '2',
          TracingConfig: 'Active',
          key: 'alias/second',
          roles: [`SQSFailureFeedbackRoleArn ${role('d')}`],
          protection: protection('second'),
          endpoints: [queue('b'), queue('c')],
          tags: tags({ team: 'blue' }),
        },
      },
      {
        properties: {},
        live: {
          DisplayName: '',
          MaximumMessageSize: '262144',
          SignatureVersion: '1',
          TracingConfig: 'PassThrough',
          key: null,
          roles: [],
          protection: null,
          endpoints: [],
          tags: [],
        },
        // A new topic leaves out the attributes that were never set.
        updateOnly: true,
      },
    ],
    replacement: () => ({ TopicName: uniqueName('named'), FifoTopic: false }),
  },
  {
    type: 'AWS::SNS::Topic',
    title: 'FIFO',
    observe: observeTopic,
    steps: () => [
      {
        properties: { FifoTopic: true, ContentBasedDeduplication: false, FifoThroughputScope: 'Topic' },
        live: { FifoTopic: 'true', ContentBasedDeduplication: 'false', FifoThroughputScope: 'Topic' },
      },
      ...[7, 30].map((MessageRetentionPeriod) => ({
        properties: {
          FifoTopic: true,
          ContentBasedDeduplication: true,
          FifoThroughputScope: 'MessageGroup',
          ArchivePolicy: { MessageRetentionPeriod },
        },
        live: {
          ContentBasedDeduplication: 'true',
          FifoThroughputScope: 'MessageGroup',
          archive: { MessageRetentionPeriod },
        },
        // It could not be deleted afterwards.
        updateOnly: true,
      })),
      {
        properties: { FifoTopic: true },
        live: { ContentBasedDeduplication: 'false', FifoThroughputScope: 'Topic', archive: null },
        updateOnly: true,
      },
    ],
  },
];

const retrying = (numRetries) => ({ healthyRetryPolicy: { minDelayTarget: 1, maxDelayTarget: 20, numRetries } });
const hook = (TopicArn) => ({ TopicArn, Protocol: 'https', Endpoint: 'https://example.com/hook' });

function configured(topic, { retries, filter, scope, raw, deadLetters }) {
  const [delivery, redrive] = [retrying(retries), { deadLetterTargetArn: queue(deadLetters) }];
  return {
    properties: {
      ...hook(topic),
      DeliveryPolicy: delivery,
      FilterPolicy: filter,
      FilterPolicyScope: scope,
      RawMessageDelivery: raw,
      RedrivePolicy: redrive,
    },
    live: { ...hook(topic), delivery, filter, FilterPolicyScope: scope, RawMessageDelivery: String(raw), redrive },
  };
}

const subscriptionRows = [
  {
    type: 'AWS::SNS::Subscription',
    title: 'HTTPS',
    given: givenTopics,
    observe: observeSubscription,
    steps: ({ first }) => [
      configured(first, {
        retries: 3,
        filter: { kind: ['order'] },
        scope: 'MessageAttributes',
        raw: false,
        deadLetters: 'a',
      }),
      configured(first, {
        retries: 5,
        filter: { order: { kind: ['rush'] } },
        scope: 'MessageBody',
        raw: true,
        deadLetters: 'b',
      }),
      { properties: hook(first), live: { delivery: null, filter: null, RawMessageDelivery: 'false', redrive: null } },
    ],
    replacement: ({ second }) => ({ ...hook(second), Region: 'us-east-1' }),
  },
  {
    type: 'AWS::SNS::Subscription',
    title: 'replay',
    given: givenTopics,
    observe: observeSubscription,
    steps: ({ fifo }) =>
      ['2030-01-01T00:00:00Z', '2030-02-01T00:00:00Z', null].map((StartingPoint) => {
        const replay = StartingPoint && { PointType: 'Timestamp', StartingPoint };
        return {
          properties: { TopicArn: fifo, ...inline('a.fifo')[0], ...(replay && { ReplayPolicy: replay }) },
          live: { replay },
        };
      }),
  },
  {
    type: 'AWS::SNS::Subscription',
    title: 'Firehose',
    given: givenTopics,
    observe: observeSubscription,
    steps: ({ first }) =>
      [role('a'), role('b')].map((SubscriptionRoleArn) => ({
        properties: {
          TopicArn: first,
          Protocol: 'firehose',
          Endpoint: `arn:aws:firehose:us-east-1:${ACCOUNT}:deliverystream/archive`,
          SubscriptionRoleArn,
        },
        live: { SubscriptionRoleArn },
      })),
    cannot: { 'remove SubscriptionRoleArn': 'Firehose needs a role' },
  },
];

const allowing = (Action) => policy({ Sid: 'Ours', Principal: { Service: 's3.amazonaws.com' }, Action, Resource: '*' });

const policyRow = {
  type: 'AWS::SNS::TopicPolicy',
  given: givenTopics,
  async observe(sandbox, _, { first, second }) {
    const live = await Promise.all(
      [first, second].map((TopicArn) => sandbox.client(SNS).getTopicAttributes({ TopicArn })),
    );
    const actions = live
      .map(({ Attributes }) => JSON.parse(Attributes.Policy).Statement[0])
      .map(({ Action, Condition }) => (Condition?.StringEquals['AWS:SourceOwner'] === ACCOUNT ? 'owner only' : Action));
    return actions.every((action) => action === 'owner only') ? undefined : { actions };
  },
  steps: ({ first, second }) => [
    {
      properties: { Topics: [first], PolicyDocument: allowing('sns:Publish') },
      live: { actions: ['sns:Publish', 'owner only'] },
    },
    {
      properties: { Topics: [first, second], PolicyDocument: allowing('sns:Subscribe') },
      live: { actions: ['sns:Subscribe', 'sns:Subscribe'] },
    },
    {
      properties: { Topics: [second], PolicyDocument: allowing('sns:Subscribe') },
      live: { actions: ['owner only', 'sns:Subscribe'] },
    },
  ],
};

export const rows = [...topicRows, ...subscriptionRows, policyRow];
