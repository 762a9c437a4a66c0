import { SQS } from '@aws-sdk/client-sqs';
import { ACCOUNT, ifExists, policy, tags, uniqueName } from '../../support/aws.js';

async function attributesOf(sandbox, QueueUrl) {
  return (await ifExists(sandbox.client(SQS).getQueueAttributes({ QueueUrl, AttributeNames: ['All'] })))?.Attributes;
}

async function observeQueue(sandbox, { id }) {
  const live = await attributesOf(sandbox, id);
  if (!live) return undefined;
  const { Tags = {} } = await sandbox.client(SQS).listQueueTags({ QueueUrl: id });
  const { RedrivePolicy, RedriveAllowPolicy, KmsMasterKeyId } = live;
  return {
    ...live,
    tags: tags(Tags),
    key: KmsMasterKeyId || null,
    redrive: RedrivePolicy ? JSON.parse(RedrivePolicy) : null,
    allow: RedriveAllowPolicy ? JSON.parse(RedriveAllowPolicy) : null,
  };
}

async function givenQueues(sandbox) {
  const names = [uniqueName('first'), uniqueName('second')];
  const [first, second] = await Promise.all(names.map((QueueName) => sandbox.client(SQS).createQueue({ QueueName })));
  return { first: first.QueueUrl, second: second.QueueUrl, firstArn: `arn:aws:sqs:us-east-1:${ACCOUNT}:${names[0]}` };
}

const numbers = (n) => ({
  DelaySeconds: n,
  KmsDataKeyReusePeriodSeconds: 600 * n,
  MaximumMessageSize: 2048 * n,
  MessageRetentionPeriod: 3600 * n,
  ReceiveMessageWaitTimeSeconds: 5 * n,
  VisibilityTimeout: 45 * n,
});
const asText = (map) => Object.fromEntries(Object.entries(map).map(([name, value]) => [name, String(value)]));

function configured(n, firstArn, redrivePermission, tagged) {
  const redrive = { deadLetterTargetArn: firstArn, maxReceiveCount: n };
  const key = `alias/key-${n}`;
  return {
    properties: {
      ...numbers(n),
      KmsMasterKeyId: key,
      RedrivePolicy: redrive,
      RedriveAllowPolicy: { redrivePermission },
      Tags: tagged,
    },
    live: { ...asText(numbers(n)), key, redrive, allow: { redrivePermission }, tags: tagged },
  };
}

const sending = (Action) => policy({ Principal: { Service: 'sns.amazonaws.com' }, Action, Resource: '*' });

export const rows = [
  {
    type: 'AWS::SQS::Queue',
    title: 'standard',
    given: givenQueues,
    observe: observeQueue,
    steps: ({ firstArn }) => [
      { properties: { SqsManagedSseEnabled: true }, live: { SqsManagedSseEnabled: 'true' } },
      { properties: { SqsManagedSseEnabled: false }, live: { SqsManagedSseEnabled: 'false' } },
      configured(1, firstArn, 'allowAll', tags({ team: 'red', stage: 'test' })),
      configured(2, firstArn, 'denyAll', tags({ team: 'blue' })),
      // SQS shows the reuse period only while there is a key.
      {
        properties: { KmsMasterKeyId: 'alias/key-2' },
        live: { KmsDataKeyReusePeriodSeconds: '300', SqsManagedSseEnabled: 'false' },
      },
      {
        properties: {},
        live: {
          DelaySeconds: '0',
          MaximumMessageSize: '1048576',
          MessageRetentionPeriod: '345600',
          ReceiveMessageWaitTimeSeconds: '0',
          VisibilityTimeout: '30',
          SqsManagedSseEnabled: 'true',
          key: null,
          redrive: null,
          allow: null,
          tags: [],
        },
      },
    ],
    replacement: () => ({ QueueName: uniqueName('named'), FifoQueue: false }),
  },
  {
    type: 'AWS::SQS::Queue',
    title: 'FIFO',
    observe: observeQueue,
    steps: () => [
      ...[
        { ContentBasedDeduplication: false, DeduplicationScope: 'queue', FifoThroughputLimit: 'perQueue' },
        {
          ContentBasedDeduplication: true,
          DeduplicationScope: 'messageGroup',
          FifoThroughputLimit: 'perMessageGroupId',
        },
      ].map((settings) => ({
        properties: { FifoQueue: true, ...settings },
        live: asText({ FifoQueue: true, ...settings }),
      })),
      {
        properties: { FifoQueue: true },
        live: { ContentBasedDeduplication: 'false', DeduplicationScope: 'queue', FifoThroughputLimit: 'perQueue' },
      },
    ],
  },
  {
    type: 'AWS::SQS::QueuePolicy',
    given: givenQueues,
    async observe(sandbox, _, { first, second }) {
      const live = await Promise.all([first, second].map((url) => attributesOf(sandbox, url)));
      const actions = live.map(({ Policy }) => (Policy ? JSON.parse(Policy).Statement[0].Action : null));
      return actions.some(Boolean) ? { actions } : undefined;
    },
    steps: ({ first, second }) => [
      {
        properties: { Queues: [first], PolicyDocument: sending('sqs:SendMessage') },
        live: { actions: ['sqs:SendMessage', null] },
      },
      {
        properties: { Queues: [first, second], PolicyDocument: sending('sqs:*') },
        live: { actions: ['sqs:*', 'sqs:*'] },
      },
      { properties: { Queues: [second], PolicyDocument: sending('sqs:*') }, live: { actions: [null, 'sqs:*'] } },
    ],
  },
];
