import {
  CreateDeliveryStreamCommand,
  CreateDeliveryStreamInput$,
  DeleteDeliveryStreamCommand,
  ListDeliveryStreamsCommand,
  ListTagsForDeliveryStreamCommand,
  TagDeliveryStreamCommand,
  UntagDeliveryStreamCommand,
} from '@aws-sdk/client-firehose';
import type { Aws } from '../../aws/aws.ts';
import { firehose } from '../../aws/services/firehose.ts';
import { arnOf, type Environment } from '../../core/environment.ts';
import type { DeliveryStream, DeliveryStreamAttribute } from '../../schema/generated/aws-kinesisfirehose.ts';
import { defineProvider } from '../define.ts';
import { toApi } from '../parts/casing.ts';
import { pick, unlessEmpty } from '../parts/shapes.ts';
import { tagList, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Physical } from '../provider.ts';
import { destination, DESTINATIONS, liveDestination } from './destination.ts';
import { encryption, liveEncryption } from './encryption.ts';
import { active, after, describe, failure, USUAL_WAIT } from './status.ts';

const SETTINGS = [
  'DeliveryStreamType',
  'DeliveryStreamEncryptionConfigurationInput',
  'DirectPutSourceConfiguration',
  'KinesisStreamSourceConfiguration',
  ...DESTINATIONS,
] as const;

function identify(environment: Environment, id: string): Physical<DeliveryStreamAttribute> {
  return { id, ref: id, attributes: { Arn: arnOf(environment, 'firehose', `deliverystream/${id}`) } };
}

const tags = tagsFacet<DeliveryStream>({
  add: (Tags, { aws, id }) => aws.send(firehose, new TagDeliveryStreamCommand({ DeliveryStreamName: id, Tags })),
  remove: (TagKeys, { aws, id }) =>
    aws.send(firehose, new UntagDeliveryStreamCommand({ DeliveryStreamName: id, TagKeys })),
});

const liveTags = (aws: Aws, DeliveryStreamName: string) =>
  aws.all(
    firehose,
    (ExclusiveStartTagKey) => new ListTagsForDeliveryStreamCommand({ DeliveryStreamName, ExclusiveStartTagKey }),
    (page) => [page.Tags, page.HasMoreTags ? page.Tags?.at(-1)?.Key : undefined],
  );

/** A stream holds its name until its deletion is over. */
const afterAnyDeletion = (aws: Aws, name: string) => after(aws, name, 'the delivery stream to go', ['DELETING']);

export const deliveryStream = defineProvider<DeliveryStream, DeliveryStreamAttribute>({
  type: 'AWS::KinesisFirehose::DeliveryStream',
  identity: { by: 'name', property: 'DeliveryStreamName', generated: { maxLength: 64 } },
  ref: 'ready',
  attributes: { Arn: { from: 'ready' } },
  readyAfter: USUAL_WAIT,
  defaults: { DeliveryStreamType: 'DirectPut' },
  viaCloudControl: [
    'AmazonOpenSearchServerlessDestinationConfiguration',
    'AmazonopensearchserviceDestinationConfiguration',
    'DatabaseSourceConfiguration',
    'ElasticsearchDestinationConfiguration',
    'IcebergDestinationConfiguration',
    'MSKSourceConfiguration',
    'RedshiftDestinationConfiguration',
    'SnowflakeDestinationConfiguration',
    'SplunkDestinationConfiguration',
  ],
  sensitive: [
    'HttpEndpointDestinationConfiguration.EndpointConfiguration.AccessKey',
    'RedshiftDestinationConfiguration.Password',
    'SnowflakeDestinationConfiguration.KeyPassphrase',
    'SnowflakeDestinationConfiguration.PrivateKey',
    'SplunkDestinationConfiguration.HECToken',
  ],
  createdWith: ['DeliveryStreamName', 'Tags', ...SETTINGS],
  facets: [encryption, destination, tags],

  async create({ aws, environment, name, properties }) {
    const input = {
      ...pick(properties, SETTINGS),
      DeliveryStreamName: name,
      Tags: unlessEmpty(tagList(properties.Tags)),
    };
    await aws.send(firehose, new CreateDeliveryStreamCommand(toApi(CreateDeliveryStreamInput$, input)));
    return identify(environment, name);
  },

  async settle({ aws, id }) {
    await active(aws, id);
  },

  async read({ aws, environment, id, properties: declared }) {
    const live = await describe(aws, id);
    if (!live || live.DeliveryStreamStatus === 'DELETING') return undefined;
    const source = live.Source?.KinesisStreamSourceDescription;
    const properties = {
      ...liveDestination(live, declared),
      DeliveryStreamName: id,
      DeliveryStreamType: live.DeliveryStreamType,
      DeliveryStreamEncryptionConfigurationInput: liveEncryption(live),
      DirectPutSourceConfiguration: live.Source?.DirectPutSourceDescription,
      KinesisStreamSourceConfiguration: source && pick(source, ['KinesisStreamARN', 'RoleARN']),
      Tags: usersTags(await liveTags(aws, id)),
    };
    return { ...identify(environment, id), properties: properties as DeliveryStream };
  },

  find: async ({ aws, environment, name }) => (await afterAnyDeletion(aws, name)) && identify(environment, name),

  list: ({ aws }) =>
    aws.all(
      firehose,
      (ExclusiveStartDeliveryStreamName) => new ListDeliveryStreamsCommand({ ExclusiveStartDeliveryStreamName }),
      (page) => [page.DeliveryStreamNames, page.HasMoreDeliveryStreams ? page.DeliveryStreamNames?.at(-1) : undefined],
    ),

  async delete({ aws, id }) {
    if (!(await after(aws, id, 'the creation of the delivery stream to end', ['CREATING']))) return;
    await aws.sendIfExists(firehose, new DeleteDeliveryStreamCommand({ DeliveryStreamName: id }));
    // A description can lag behind the call.
    const left = await after(aws, id, 'the delivery stream to go', ['DELETING', 'ACTIVE', 'CREATING_FAILED']);
    if (left) throw failure(`delivery stream "${id}" is ${left.DeliveryStreamStatus}`, left.FailureDescription);
  },
});
