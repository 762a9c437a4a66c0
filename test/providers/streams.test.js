// What Kinesis and Firehose do over time, which the sandbox does at once.
import { expect, test } from 'vitest';
import { ACCOUNT, uniqueName } from '../support/aws.js';
import { kinesisOf } from '../support/kinesis.js';
import { useSubjects } from './subject.js';

const { sandbox, subject, editing, refusingOnce, callsOf } = useSubjects();
const S3DestinationConfiguration = {
  RoleARN: `arn:aws:iam::${ACCOUNT}:role/deliverer`,
  BucketARN: 'arn:aws:s3:::files',
};
const streamIs = (StreamStatus) => (output) => Object.assign(output.StreamDescriptionSummary, { StreamStatus });
const deliveryStreamHas = (members) => (output) => Object.assign(output.DeliveryStreamDescription, members);

test('a new stream outlasts throttling, and is changed only once it is active', async () => {
  const streams = await subject('AWS::Kinesis::Stream');
  refusingOnce('CreateStream', { code: 'LimitExceededException', message: 'Rate exceeded for stream' });
  editing('DescribeStreamSummary', streamIs('CREATING'));
  expect(await callsOf(() => streams.make({ ShardCount: 1, RetentionPeriodHours: 48 }))).toEqual([
    'CreateStream',
    'CreateStream',
    'DescribeStreamSummary',
    'DescribeStreamSummary',
    'IncreaseStreamRetentionPeriod',
    'DescribeStreamSummary',
  ]);
});

test('a stream is kept when it cannot be scaled, or has a consumer that the app did not register', async () => {
  const streams = await subject('AWS::Kinesis::Stream');
  const stream = await streams.make({ ShardCount: 1, RetentionPeriodHours: 48 });
  await expect(streams.update(stream, { ShardCount: 0 })).rejects.toThrow(/TargetShardCount/);
  await kinesisOf(sandbox).registerStreamConsumer({ StreamARN: stream.attributes.Arn, ConsumerName: 'outsider' });
  await expect(streams.delete(stream)).rejects.toThrow(/still has registered consumers/);
  expect((await streams.read(stream)).properties).toMatchObject({ ShardCount: 1, RetentionPeriodHours: 48 });
});

test('a name is free once the stream that held it has been deleted', async () => {
  const streams = await subject('AWS::Kinesis::Stream');
  const properties = { Name: uniqueName('clicks'), ShardCount: 1 };
  await streams.make(properties);
  editing('DescribeStreamSummary', async (output) => {
    streamIs('DELETING')(output);
    await kinesisOf(sandbox).deleteStream({ StreamName: properties.Name });
  });
  let found;
  const calls = await callsOf(async () => (found = await streams.find(streams.intend(properties))));
  expect({ found, last: calls.at(-1) }).toEqual({ found: undefined, last: 'DescribeStreamSummary' });
});

test("a delivery stream that fails in the background reports Firehose's reason", async () => {
  const deliveryStreams = await subject('AWS::KinesisFirehose::DeliveryStream');
  const FailureDescription = { Type: 'DISABLED_KMS_KEY', Details: 'The key is disabled.' };
  editing('DescribeDeliveryStream', deliveryStreamHas({ DeliveryStreamStatus: 'CREATING_FAILED', FailureDescription }));
  await expect(deliveryStreams.make({ S3DestinationConfiguration })).rejects.toMatchObject({
    problems: [
      { summary: expect.stringContaining('CREATING_FAILED'), detail: 'DISABLED_KMS_KEY: The key is disabled.' },
    ],
  });
});

test('a delivery stream whose encryption cannot be turned on fails the update', async () => {
  const deliveryStreams = await subject('AWS::KinesisFirehose::DeliveryStream');
  const stream = await deliveryStreams.make({ S3DestinationConfiguration });
  const encryptionIs = (Status) => deliveryStreamHas({ DeliveryStreamEncryptionConfiguration: { Status } });
  editing('DescribeDeliveryStream', ...['DISABLED', 'ENABLING', 'ENABLING_FAILED'].map(encryptionIs));
  const encrypted = {
    S3DestinationConfiguration,
    DeliveryStreamEncryptionConfigurationInput: { KeyType: 'AWS_OWNED_CMK' },
  };
  await expect(deliveryStreams.update(stream, encrypted)).rejects.toThrow(/ENABLING_FAILED/);
});
