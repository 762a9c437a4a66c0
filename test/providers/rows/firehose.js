import { Firehose } from '@aws-sdk/client-firehose';
import { ACCOUNT, ifExists, tags, uniqueName } from '../../support/aws.js';

const type = 'AWS::KinesisFirehose::DeliveryStream';
const RoleARN = `arn:aws:iam::${ACCOUNT}:role/deliverer`;
const AWSKMSKeyARN = `arn:aws:kms:us-east-1:${ACCOUNT}:key/one`;
const bucket = (name) => ({ RoleARN, BucketARN: `arn:aws:s3:::${name}` });

async function observe(sandbox, { ref: DeliveryStreamName }) {
  const firehose = sandbox.client(Firehose);
  const live = (await ifExists(firehose.describeDeliveryStream({ DeliveryStreamName })))?.DeliveryStreamDescription;
  if (!live) return undefined;
  const [destination] = live.Destinations;
  return {
    source: live.Source,
    encryption: live.DeliveryStreamEncryptionConfiguration,
    s3: destination.ExtendedS3DestinationDescription ?? destination.S3DestinationDescription,
    http: destination.HttpEndpointDestinationDescription,
    tags: (await firehose.listTagsForDeliveryStream({ DeliveryStreamName })).Tags,
  };
}

const FILES = {
  Prefix: 'in/',
  ErrorOutputPrefix: 'errors/',
  CompressionFormat: 'GZIP',
  BufferingHints: { SizeInMBs: 64, IntervalInSeconds: 0 },
  EncryptionConfiguration: { KMSEncryptionConfig: { AWSKMSKeyARN } },
  CloudWatchLoggingOptions: { Enabled: true, LogGroupName: 'delivery', LogStreamName: 'errors' },
};
const PLAIN_FILES = {
  Prefix: '',
  ErrorOutputPrefix: '',
  CompressionFormat: 'UNCOMPRESSED',
  BufferingHints: { SizeInMBs: 5, IntervalInSeconds: 300 },
  EncryptionConfiguration: { NoEncryptionConfig: 'NoEncryption' },
  CloudWatchLoggingOptions: { Enabled: false },
};
const ProcessingConfiguration = { Enabled: true, Processors: [{ Type: 'AppendDelimiterToRecord' }] };
const EXTRAS = { ProcessingConfiguration, FileExtension: '.json', CustomTimeZone: 'Europe/Paris' };
const NO_EXTRAS = { ProcessingConfiguration: { Enabled: false }, FileExtension: '', CustomTimeZone: 'UTC' };

const fromStream = {
  DeliveryStreamType: 'KinesisStreamAsSource',
  KinesisStreamSourceConfiguration: { RoleARN, KinesisStreamARN: `arn:aws:kinesis:us-east-1:${ACCOUNT}:stream/clicks` },
};
const REQUESTS = {
  RetryOptions: { DurationInSeconds: 60 },
  S3BackupMode: 'AllData',
  RequestConfiguration: {
    ContentEncoding: 'GZIP',
    CommonAttributes: [{ AttributeName: 'app', AttributeValue: 'shop' }],
  },
};
const endpoint = (path, more) => ({ RoleARN, EndpointConfiguration: { Url: `https://example.com/${path}` }, ...more });

export const rows = [
  {
    type,
    title: 'to S3',
    observe,
    steps: () => [
      {
        properties: {
          S3DestinationConfiguration: { ...bucket('first'), ...FILES },
          DeliveryStreamEncryptionConfigurationInput: { KeyType: 'AWS_OWNED_CMK' },
          Tags: tags({ team: 'red', stage: 'test' }),
        },
        live: {
          s3: FILES,
          encryption: { Status: 'ENABLED', KeyType: 'AWS_OWNED_CMK' },
          tags: tags({ team: 'red', stage: 'test' }),
        },
      },
      {
        properties: {
          S3DestinationConfiguration: bucket('second'),
          DeliveryStreamEncryptionConfigurationInput: { KeyType: 'CUSTOMER_MANAGED_CMK', KeyARN: AWSKMSKeyARN },
          Tags: tags({ team: 'blue' }),
        },
        live: {
          s3: { ...bucket('second'), ...PLAIN_FILES },
          encryption: { KeyARN: AWSKMSKeyARN },
          tags: tags({ team: 'blue' }),
        },
        updateOnly: true,
      },
      {
        properties: { ExtendedS3DestinationConfiguration: { ...bucket('third'), ...FILES, ...EXTRAS } },
        live: { s3: { ...FILES, ...EXTRAS }, encryption: { Status: 'DISABLED' }, tags: [] },
      },
      {
        properties: {
          ExtendedS3DestinationConfiguration: {
            ...bucket('third'),
            ...EXTRAS,
            S3BackupMode: 'Enabled',
            S3BackupConfiguration: bucket('raw'),
          },
        },
        live: { s3: { ...PLAIN_FILES, ...EXTRAS, S3BackupMode: 'Enabled', S3BackupDescription: bucket('raw') } },
        updateOnly: true,
      },
    ],
    replacement: () => ({
      DeliveryStreamName: uniqueName('named'),
      DirectPutSourceConfiguration: { ThroughputHintInMBs: 2 },
      S3DestinationConfiguration: bucket('first'),
    }),
  },
  {
    type,
    title: 'from a stream to an HTTP endpoint',
    observe,
    steps: () => [
      {
        properties: {
          ...fromStream,
          HttpEndpointDestinationConfiguration: endpoint('a', {
            ...REQUESTS,
            S3Configuration: { ...bucket('failed'), ...FILES },
          }),
        },
        live: {
          source: { KinesisStreamSourceDescription: fromStream.KinesisStreamSourceConfiguration },
          http: endpoint('a', { ...REQUESTS, S3DestinationDescription: FILES }),
        },
      },
      {
        properties: {
          ...fromStream,
          HttpEndpointDestinationConfiguration: endpoint('b', {
            RequestConfiguration: { ContentEncoding: 'GZIP' },
            S3Configuration: bucket('failed'),
          }),
        },
        live: {
          http: endpoint('b', {
            RetryOptions: { DurationInSeconds: 300 },
            S3BackupMode: 'FailedDataOnly',
            RequestConfiguration: { ContentEncoding: 'GZIP', CommonAttributes: [] },
            S3DestinationDescription: PLAIN_FILES,
          }),
        },
        updateOnly: true,
      },
      {
        properties: { ...fromStream, ExtendedS3DestinationConfiguration: { ...bucket('all'), ...EXTRAS } },
        live: { s3: EXTRAS, http: undefined },
        updateOnly: true,
      },
      {
        properties: { ...fromStream, S3DestinationConfiguration: bucket('all') },
        live: { s3: NO_EXTRAS },
        updateOnly: true,
      },
    ],
  },
];
