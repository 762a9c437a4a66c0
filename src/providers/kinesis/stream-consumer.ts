import {
  type Consumer,
  DeregisterStreamConsumerCommand,
  DescribeStreamConsumerCommand,
  type DescribeStreamConsumerInput,
  ListStreamConsumersCommand,
  ListTagsForResourceCommand,
  RegisterStreamConsumerCommand,
  TagResourceCommand,
  UntagResourceCommand,
} from '@aws-sdk/client-kinesis';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { kinesis } from '../../aws/services/kinesis.ts';
import { SECOND } from '../../core/clock.ts';
import { allFinished } from '../../core/collections.ts';
import type { StreamConsumer, StreamConsumerAttribute } from '../../schema/generated/aws-kinesis.ts';
import { defineProvider } from '../define.ts';
import { unlessEmpty } from '../parts/shapes.ts';
import { tagMap, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Physical } from '../provider.ts';
import { streamArn, streamNames, USUAL_WAIT } from './streams.ts';

function identify(consumer: Consumer): Physical<StreamConsumerAttribute> {
  const { ConsumerName, ConsumerStatus } = consumer;
  const id = present(consumer.ConsumerARN, "the consumer's ARN");
  const created = present(consumer.ConsumerCreationTimestamp, "the consumer's time of creation");
  const attributes = {
    ConsumerARN: id,
    ConsumerName,
    ConsumerStatus,
    ConsumerCreationTimestamp: String(Math.floor(created.getTime() / SECOND)),
    StreamARN: id.slice(0, id.indexOf('/consumer/')),
  };
  return { id, ref: id, attributes };
}

async function describe(aws: Aws, which: DescribeStreamConsumerInput) {
  return (await aws.sendIfExists(kinesis, new DescribeStreamConsumerCommand(which)))?.ConsumerDescription;
}

const active = (aws: Aws, ConsumerARN: string) =>
  aws.until({ waitingFor: 'the consumer to be active', expected: USUAL_WAIT }, async () => {
    const { ConsumerDescription: live } = await aws.send(kinesis, new DescribeStreamConsumerCommand({ ConsumerARN }));
    return live?.ConsumerStatus === 'ACTIVE' && live;
  });

const gone = (aws: Aws, ConsumerARN: string | undefined) =>
  aws.until(
    { waitingFor: 'the consumer to go', expected: USUAL_WAIT },
    async () => !(await describe(aws, { ConsumerARN })),
  );

const tags = tagsFacet<StreamConsumer>({
  add: (added, { aws, id }) => aws.send(kinesis, new TagResourceCommand({ ResourceARN: id, Tags: tagMap(added) })),
  remove: (TagKeys, { aws, id }) => aws.send(kinesis, new UntagResourceCommand({ ResourceARN: id, TagKeys })),
});

export const streamConsumer = defineProvider<StreamConsumer, StreamConsumerAttribute>({
  type: 'AWS::Kinesis::StreamConsumer',
  identity: { by: 'name', property: 'ConsumerName', within: ['StreamARN'] },
  ref: 'ready',
  attributes: {
    ConsumerARN: { from: 'ready' },
    ConsumerStatus: { from: 'ready' },
    ConsumerCreationTimestamp: { from: 'ready' },
    ConsumerName: { from: 'accepted' },
    StreamARN: { from: 'accepted' },
  },
  readyAfter: USUAL_WAIT,
  updatable: ['Tags'],
  createdWith: ['ConsumerName', 'StreamARN', 'Tags'],
  facets: [tags],

  async create({ aws, properties }) {
    const input = { ...properties, Tags: unlessEmpty(tagMap(properties.Tags)) };
    return identify(
      present((await aws.send(kinesis, new RegisterStreamConsumerCommand(input))).Consumer, 'the consumer'),
    );
  },

  settle: async ({ aws, id }) => identify(await active(aws, id)).attributes,

  async read({ aws, id }) {
    const live = await describe(aws, { ConsumerARN: id });
    if (!live || live.ConsumerStatus === 'DELETING') return undefined;
    const { Tags } = await aws.send(kinesis, new ListTagsForResourceCommand({ ResourceARN: id }));
    const properties = { ConsumerName: live.ConsumerName, StreamARN: live.StreamARN, Tags: usersTags(Tags) };
    return { ...identify(live), properties };
  },

  async find({ aws, properties: { ConsumerName, StreamARN } }) {
    const live = await describe(aws, { ConsumerName, StreamARN });
    if (live?.ConsumerStatus !== 'DELETING') return live && identify(live);
    await gone(aws, live.ConsumerARN);
    return undefined;
  },

  async list({ aws, environment }) {
    const consumersOf = (name: string) =>
      aws.all(
        kinesis,
        (NextToken) => new ListStreamConsumersCommand({ StreamARN: streamArn(environment, name), NextToken }),
        (page) => [page.Consumers?.flatMap(({ ConsumerARN }) => ConsumerARN ?? []), page.NextToken],
      );
    return (await allFinished((await streamNames(aws)).map(consumersOf))).flat();
  },

  async delete({ aws, id }) {
    const live = await describe(aws, { ConsumerARN: id });
    if (!live) return;
    if (live.ConsumerStatus === 'CREATING') await active(aws, id);
    if (live.ConsumerStatus !== 'DELETING') {
      await aws.sendIfExists(kinesis, new DeregisterStreamConsumerCommand({ ConsumerARN: id }));
    }
    await gone(aws, id);
  },
});
