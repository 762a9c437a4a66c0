import { ACCOUNT, ifExists, tags, uniqueName } from '../../support/aws.js';
import { kinesisOf } from '../../support/kinesis.js';

function configured({ shards, hours, key, size, metrics, tagged }) {
  return {
    properties: {
      StreamModeDetails: { StreamMode: 'PROVISIONED' },
      ShardCount: shards,
      RetentionPeriodHours: hours,
      StreamEncryption: { EncryptionType: 'KMS', KeyId: key },
      MaxRecordSizeInKiB: size,
      DesiredShardLevelMetrics: metrics,
      Tags: tagged,
    },
    live: {
      shards,
      RetentionPeriodHours: hours,
      KeyId: key,
      MaxRecordSizeInKiB: size,
      metrics: metrics[0] === 'ALL' ? 7 : metrics.length,
      Tags: tagged,
    },
  };
}

export const rows = [
  {
    type: 'AWS::Kinesis::Stream',
    async observe(sandbox, { ref: StreamName }) {
      const kinesis = kinesisOf(sandbox);
      const live = (await ifExists(kinesis.describeStreamSummary({ StreamName })))?.StreamDescriptionSummary;
      if (!live) return undefined;
      const { Shards } = await kinesis.listShards({ StreamName });
      return {
        ...live,
        shards: Shards.filter(({ SequenceNumberRange }) => !SequenceNumberRange.EndingSequenceNumber).length,
        metrics: live.EnhancedMonitoring[0].ShardLevelMetrics.length,
        Tags: (await kinesis.listTagsForStream({ StreamName })).Tags,
      };
    },
    steps: () => [
      configured({
        shards: 1,
        hours: 72,
        key: 'alias/aws/kinesis',
        size: 2048,
        metrics: ['ALL'],
        tagged: tags({ stage: 'test', team: 'red' }),
      }),
      configured({
        shards: 5,
        hours: 48,
        key: 'alias/own',
        size: 4096,
        metrics: ['OutgoingBytes', 'IncomingBytes'],
        tagged: tags({ team: 'blue' }),
      }),
      {
        properties: { StreamModeDetails: { StreamMode: 'ON_DEMAND' } },
        live: {
          StreamModeDetails: { StreamMode: 'ON_DEMAND' },
          RetentionPeriodHours: 24,
          EncryptionType: 'NONE',
          MaxRecordSizeInKiB: 1024,
          metrics: 0,
          Tags: [],
        },
      },
      { properties: { ShardCount: 1 }, live: { StreamModeDetails: { StreamMode: 'PROVISIONED' }, shards: 1 } },
    ],
    replacement: () => ({ Name: uniqueName('named'), ShardCount: 1 }),
  },
  {
    type: 'AWS::Kinesis::StreamConsumer',
    async given(sandbox) {
      const StreamName = uniqueName('clicks');
      await kinesisOf(sandbox).createStream({ StreamName, ShardCount: 1 });
      return { StreamARN: `arn:aws:kinesis:us-east-1:${ACCOUNT}:stream/${StreamName}` };
    },
    async observe(sandbox, { ref }) {
      const kinesis = kinesisOf(sandbox);
      const live = await ifExists(kinesis.describeStreamConsumer({ ConsumerARN: ref }));
      return live && { ...live.ConsumerDescription, ...(await kinesis.listTagsForResource({ ResourceARN: ref })) };
    },
    steps: ({ StreamARN }) =>
      [tags({ team: 'red', stage: 'test' }), tags({ team: 'blue' }), undefined].map((Tags) => ({
        properties: { StreamARN, ConsumerName: 'reader', ...(Tags && { Tags }) },
        live: { StreamARN, ConsumerName: 'reader', Tags: Tags ?? [] },
      })),
    replacement: ({ StreamARN }) => ({ StreamARN, ConsumerName: 'other' }),
  },
];
