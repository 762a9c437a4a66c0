import {
  AddTagsToStreamCommand,
  CreateStreamCommand,
  DeleteStreamCommand,
  ListTagsForStreamCommand,
  RemoveTagsFromStreamCommand,
} from '@aws-sdk/client-kinesis';
import type { Aws } from '../../aws/aws.ts';
import { kinesis } from '../../aws/services/kinesis.ts';
import type { Environment } from '../../core/environment.ts';
import type { Stream, StreamAttribute } from '../../schema/generated/aws-kinesis.ts';
import { defineProvider } from '../define.ts';
import { explaining } from '../parts/refusals.ts';
import { loosely, pick, unlessEmpty } from '../parts/shapes.ts';
import { tagMap, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Physical } from '../provider.ts';
import { capacity, encryption, liveSettings, metrics, recordSize, retention } from './stream-settings.ts';
import { active, describe, remains, streamArn, streamNames, USUAL_WAIT } from './streams.ts';

const SIZES = ['StreamModeDetails', 'ShardCount', 'MaxRecordSizeInKiB'] as const;

function identify(environment: Environment, id: string): Physical<StreamAttribute> {
  return { id, ref: id, attributes: { Arn: streamArn(environment, id) } };
}

const tags = tagsFacet<Stream>({
  add: (added, { aws, id }) => aws.send(kinesis, new AddTagsToStreamCommand({ StreamName: id, Tags: tagMap(added) })),
  remove: (TagKeys, { aws, id }) => aws.send(kinesis, new RemoveTagsFromStreamCommand({ StreamName: id, TagKeys })),
});

const liveTags = (aws: Aws, StreamName: string) =>
  aws.all(
    kinesis,
    (ExclusiveStartTagKey) => new ListTagsForStreamCommand({ StreamName, ExclusiveStartTagKey }),
    (page) => [page.Tags, page.HasMoreTags ? page.Tags?.at(-1)?.Key : undefined],
  );

export const stream = defineProvider<Stream, StreamAttribute>({
  type: 'AWS::Kinesis::Stream',
  identity: { by: 'name', property: 'Name', generated: { maxLength: 128 } },
  // Readers are refused until it is active, and nothing may write to it before it is encrypted.
  ref: 'ready',
  attributes: { Arn: { from: 'ready' }, WarmThroughputObject: 'cloud-control' },
  readyAfter: USUAL_WAIT,
  viaCloudControl: ['WarmThroughputMiBps', 'RecordDistributionStrategy'],
  createdWith: ['Name', 'Tags', ...SIZES],
  // Shortening the retention loses records for good, so it comes after all that could be refused.
  facets: [tags, encryption, capacity, recordSize, metrics, retention],

  async create({ aws, environment, name, properties }) {
    const input = { ...pick(properties, SIZES), StreamName: name, Tags: unlessEmpty(tagMap(properties.Tags)) };
    await aws.send(kinesis, new CreateStreamCommand(loosely(input)));
    return identify(environment, name);
  },

  async settle({ aws, id }) {
    await active(aws, id);
  },

  async read({ aws, environment, id, properties: declared }) {
    const live = await describe(aws, id);
    if (!live || live.StreamStatus === 'DELETING') return undefined;
    const properties = { ...liveSettings(live, declared), Name: id, Tags: usersTags(await liveTags(aws, id)) };
    return { ...identify(environment, id), properties };
  },

  find: async ({ aws, environment, name }) => ((await remains(aws, name)) ? identify(environment, name) : undefined),

  list: ({ aws }) => streamNames(aws),

  async delete({ aws, id }) {
    if (!(await remains(aws, id))) return;
    await active(aws, id);
    await explaining(
      aws.sendIfExists(kinesis, new DeleteStreamCommand({ StreamName: id })),
      { code: 'ResourceInUseException', message: /consumer/i },
      {
        code: 'aws-refused',
        summary: `stream "${id}" still has registered consumers`,
        next: 'deregister them, then run the command again.',
      },
    );
    await aws.until({ waitingFor: 'the stream to go', expected: USUAL_WAIT }, async () => !(await describe(aws, id)));
  },
});
