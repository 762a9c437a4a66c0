import {
  CreateQueueCommand,
  DeleteQueueCommand,
  GetQueueUrlCommand,
  ListQueueTagsCommand,
  SetQueueAttributesCommand,
  TagQueueCommand,
  UntagQueueCommand,
} from '@aws-sdk/client-sqs';
import { present } from '../../aws/present.ts';
import { sqs } from '../../aws/services/sqs.ts';
import { arnOf, type Environment } from '../../core/environment.ts';
import { mapValues } from '../../core/json.ts';
import type { Queue, QueueAttribute } from '../../schema/generated/aws-sqs.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { keysOf, parsed, pick, text, unlessEmpty } from '../parts/shapes.ts';
import { tagMap, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Physical } from '../provider.ts';
import { queueAttributes, queueUrls } from './queues.ts';

const RESETS = {
  ContentBasedDeduplication: false,
  DeduplicationScope: 'queue',
  DelaySeconds: 0,
  FifoThroughputLimit: 'perQueue',
  KmsDataKeyReusePeriodSeconds: 300,
  KmsMasterKeyId: '',
  MaximumMessageSize: 1_048_576,
  MessageRetentionPeriod: 345_600,
  ReceiveMessageWaitTimeSeconds: 0,
  RedriveAllowPolicy: '',
  RedrivePolicy: '',
  SqsManagedSseEnabled: true,
  VisibilityTimeout: 30,
};
const SETTINGS = keysOf(RESETS);
const PLAIN_TEXT: readonly string[] = ['DeduplicationScope', 'FifoThroughputLimit', 'KmsMasterKeyId'];

function identify(environment: Environment, url: string): Physical<QueueAttribute> {
  const name = url.slice(url.lastIndexOf('/') + 1);
  return { id: url, ref: url, attributes: { Arn: arnOf(environment, 'sqs', name), QueueName: name, QueueUrl: url } };
}

const settings = facetsOf<Queue>().merged(RESETS, async (patch, { aws, id, properties }) => {
  if (properties.SqsManagedSseEnabled === undefined) {
    // A KMS key turns SQS's own encryption off, and taking the key away does not turn it back on.
    if (properties.KmsMasterKeyId) delete patch.SqsManagedSseEnabled;
    else if (patch.KmsMasterKeyId === '') patch.SqsManagedSseEnabled = true;
  }
  if (!unlessEmpty(patch)) return;
  await aws.send(sqs, new SetQueueAttributesCommand({ QueueUrl: id, Attributes: mapValues(patch, text) }));
});

const tags = tagsFacet<Queue>({
  add: (added, { aws, id }) => aws.send(sqs, new TagQueueCommand({ QueueUrl: id, Tags: tagMap(added) })),
  remove: (TagKeys, { aws, id }) => aws.send(sqs, new UntagQueueCommand({ QueueUrl: id, TagKeys })),
});

export const queue = defineProvider<Queue, QueueAttribute>({
  type: 'AWS::SQS::Queue',
  identity: {
    by: 'name',
    property: 'QueueName',
    generated: { maxLength: 80, ending: ({ FifoQueue }) => (FifoQueue ? '.fifo' : '') },
  },
  ref: 'accepted',
  attributes: { Arn: { from: 'accepted' }, QueueName: { from: 'accepted' }, QueueUrl: { from: 'accepted' } },
  defaults: { FifoQueue: false },
  reading: { given: ({ KmsMasterKeyId }) => (KmsMasterKeyId ? { chosen: ['SqsManagedSseEnabled'] } : {}) },
  createdWith: ['QueueName', 'FifoQueue', 'Tags', ...SETTINGS],
  facets: [settings, tags],

  async create({ aws, environment, name, properties }) {
    // SQS refuses FifoQueue on a standard queue, even when it is false.
    const given = { ...pick(properties, SETTINGS), ...(properties.FifoQueue && { FifoQueue: true }) };
    const { QueueUrl } = await aws.send(
      sqs,
      new CreateQueueCommand({
        QueueName: name,
        Attributes: unlessEmpty(mapValues(given, text)),
        tags: unlessEmpty(tagMap(properties.Tags)),
      }),
    );
    return identify(environment, present(QueueUrl, 'a queue URL'));
  },

  async read({ aws, environment, id }) {
    const live = await queueAttributes(aws, id);
    if (!live) return undefined;
    const { Tags } = await aws.send(sqs, new ListQueueTagsCommand({ QueueUrl: id }));
    const physical = identify(environment, id);
    const values = mapValues(pick(live, [...SETTINGS, 'FifoQueue']), (value, name) =>
      PLAIN_TEXT.includes(name) ? value : parsed(value),
    );
    return {
      ...physical,
      properties: { ...values, QueueName: text(physical.attributes.QueueName), Tags: usersTags(Tags) },
    };
  },

  async find({ aws, environment, name }) {
    const found = await aws.sendIfExists(sqs, new GetQueueUrlCommand({ QueueName: name }));
    return found?.QueueUrl ? identify(environment, found.QueueUrl) : undefined;
  },

  list: ({ aws }) => queueUrls(aws),

  async delete({ aws, id }) {
    await aws.sendIfExists(sqs, new DeleteQueueCommand({ QueueUrl: id }));
  },
});
