import {
  CreateTopicCommand,
  DeleteTopicCommand,
  GetDataProtectionPolicyCommand,
  ListTagsForResourceCommand,
  PutDataProtectionPolicyCommand,
  SubscribeCommand,
  TagResourceCommand,
  UntagResourceCommand,
} from '@aws-sdk/client-sns';
import { present } from '../../aws/present.ts';
import { sns } from '../../aws/services/sns.ts';
import { arnOf } from '../../core/environment.ts';
import { mapValues } from '../../core/json.ts';
import type { Topic, TopicAttribute } from '../../schema/generated/aws-sns.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { explaining } from '../parts/refusals.ts';
import { keysOf, pick, text, textIfGiven, unlessEmpty } from '../parts/shapes.ts';
import { tagList, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Change, Existing, Physical } from '../provider.ts';
import { loggingAttributes, loggingChanges, loggingOf } from './delivery-logging.ts';
import { documentOf } from './documents.ts';
import { findSubscription, placeOf, sameSubscriber, subscriptionsTo, unsubscribe } from './subscriptions.ts';
import { setTopicAttribute, topicArns, topicAttributes } from './topics.ts';

const RESETS = {
  ArchivePolicy: '{}',
  ContentBasedDeduplication: false,
  DisplayName: '',
  FifoThroughputScope: 'Topic',
  KmsMasterKeyId: '',
  MaximumMessageSize: 262_144,
  SignatureVersion: '1',
  TracingConfig: 'PassThrough',
};
const SETTINGS = keysOf(RESETS);

const nameOf = (arn: string) => arn.slice(arn.lastIndexOf(':') + 1);

function identify(arn: string): Physical<TopicAttribute> {
  return { id: arn, ref: arn, attributes: { TopicArn: arn, TopicName: nameOf(arn) } };
}

function attributesOf(values: Partial<Topic>, { FifoTopic }: Topic) {
  // A standard topic refuses what concerns FIFO topics, even to turn it off.
  const fifo = { FifoTopic: values.FifoTopic || undefined };
  const unwanted = !FifoTopic && values.ContentBasedDeduplication === false && { ContentBasedDeduplication: undefined };
  return mapValues(pick({ ...values, ...fifo, ...unwanted }, ['FifoTopic', ...SETTINGS]), text);
}

async function setEach(attributes: readonly (readonly [string, string])[], { aws, id }: Change<Topic>) {
  for (const [name, value] of attributes) await aws.send(sns, setTopicAttribute(id, name, value));
}

const facets = facetsOf<Topic>();

const settings = facets.merged(RESETS, (patch, change) =>
  setEach(Object.entries(attributesOf(patch, change.properties)), change),
);

const deliveryLogging = facets.together(['DeliveryStatusLogging'], (change) =>
  setEach(loggingChanges(change.previous.DeliveryStatusLogging, change.properties.DeliveryStatusLogging), change),
);

const dataProtection = facets.merged({ DataProtectionPolicy: '' }, async (patch, { aws, id }) => {
  const DataProtectionPolicy = text(patch.DataProtectionPolicy);
  await aws.send(sns, new PutDataProtectionPolicyCommand({ ResourceArn: id, DataProtectionPolicy }));
});

const subscribers = facets.members('Subscription', {
  key: ({ Protocol, Endpoint }) => `${Protocol} ${Endpoint}`,
  put: (subscriber, { aws, id }) => aws.send(sns, new SubscribeCommand({ TopicArn: id, ...subscriber })),
  async remove(subscriber, change) {
    const arn = await findSubscription(change.id, subscriber, change);
    if (arn) await unsubscribe(arn, placeOf(change.id, subscriber), change);
  },
});

const tags = tagsFacet<Topic>({
  add: (Tags, { aws, id }) => aws.send(sns, new TagResourceCommand({ ResourceArn: id, Tags })),
  remove: (TagKeys, { aws, id }) => aws.send(sns, new UntagResourceCommand({ ResourceArn: id, TagKeys })),
});

/** Of the subscribers that the topic lists, those that it has. Any others belong to other resources. */
async function liveSubscribers(topic: Existing<Topic>) {
  const { Subscription } = topic.properties;
  const live = Subscription ? await subscriptionsTo(topic.id, topic) : [];
  return Subscription?.filter((subscriber) => live.some((found) => sameSubscriber(found, subscriber)));
}

/** Read only for a topic that declares one, because the feature is closed to newer accounts. */
async function liveDataProtection({ aws, id, properties }: Existing<Topic>) {
  if (properties.DataProtectionPolicy === undefined) return undefined;
  return documentOf(
    (await aws.send(sns, new GetDataProtectionPolicyCommand({ ResourceArn: id }))).DataProtectionPolicy,
  );
}

export const topic = defineProvider<Topic, TopicAttribute>({
  type: 'AWS::SNS::Topic',
  identity: {
    by: 'name',
    property: 'TopicName',
    generated: { maxLength: 256, ending: ({ FifoTopic }) => (FifoTopic ? '.fifo' : '') },
  },
  ref: 'accepted',
  attributes: { TopicArn: { from: 'accepted' }, TopicName: { from: 'accepted' } },
  defaults: { FifoTopic: false },
  createdWith: ['TopicName', 'FifoTopic', 'Tags', 'DataProtectionPolicy', 'DeliveryStatusLogging', ...SETTINGS],
  facets: [settings, deliveryLogging, dataProtection, tags, subscribers],
  alsoHolds: ({ Subscription = [] }, arn) => Subscription.map((subscriber) => placeOf(arn, subscriber)),

  async create({ aws, name, properties }) {
    const { TopicArn } = await aws.send(
      sns,
      new CreateTopicCommand({
        Name: name,
        Attributes: unlessEmpty({
          ...attributesOf(properties, properties),
          ...loggingAttributes(properties.DeliveryStatusLogging),
        }),
        DataProtectionPolicy: textIfGiven(properties.DataProtectionPolicy),
        Tags: unlessEmpty(tagList(properties.Tags)),
      }),
    );
    return identify(present(TopicArn, 'a topic ARN'));
  },

  async read(resource) {
    const { aws, id } = resource;
    const live = await topicAttributes(aws, id);
    if (!live) return undefined;
    const { Tags } = await aws.send(sns, new ListTagsForResourceCommand({ ResourceArn: id }));
    const FifoTopic = live.FifoTopic === 'true';
    const properties = {
      TopicName: nameOf(id),
      FifoTopic,
      ArchivePolicy: documentOf(live.ArchivePolicy),
      ContentBasedDeduplication: live.ContentBasedDeduplication === 'true',
      DataProtectionPolicy: await liveDataProtection(resource),
      DeliveryStatusLogging: loggingOf(live),
      DisplayName: live.DisplayName || undefined,
      FifoThroughputScope: FifoTopic ? (live.FifoThroughputScope ?? RESETS.FifoThroughputScope) : undefined,
      KmsMasterKeyId: live.KmsMasterKeyId || undefined,
      MaximumMessageSize: Number(live.MaximumMessageSize ?? RESETS.MaximumMessageSize),
      SignatureVersion: live.SignatureVersion ?? RESETS.SignatureVersion,
      Subscription: await liveSubscribers(resource),
      Tags: usersTags(Tags),
      TracingConfig: live.TracingConfig ?? RESETS.TracingConfig,
    };
    return { ...identify(id), properties };
  },

  async find({ aws, environment, name }) {
    const arn = arnOf(environment, 'sns', name);
    return (await topicAttributes(aws, arn)) && identify(arn);
  },

  list: ({ aws }) => topicArns(aws),

  async delete({ aws, id }) {
    await explaining(
      aws.sendIfExists(sns, new DeleteTopicCommand({ TopicArn: id })),
      { code: 'InvalidStateException', message: /ArchivePolicy/ },
      {
        code: 'deletion-protected',
        summary: `topic "${nameOf(id)}" cannot be deleted while it archives messages`,
        next: 'remove its archive policy, which deletes the archived messages, then run the command again.',
      },
    );
  },
});
