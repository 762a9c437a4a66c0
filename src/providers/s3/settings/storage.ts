// How a bucket keeps its objects.
import {
  DeleteBucketEncryptionCommand,
  DeleteBucketIntelligentTieringConfigurationCommand,
  GetBucketDefaultStorageClassCommand,
  GetBucketEncryptionCommand,
  GetBucketVersioningCommand,
  type IntelligentTieringConfiguration,
  ListBucketIntelligentTieringConfigurationsCommand,
  PutBucketDefaultStorageClassCommand,
  PutBucketEncryptionCommand,
  PutBucketIntelligentTieringConfigurationCommand,
  PutBucketVersioningCommand,
  type VersioningConfiguration,
} from '@aws-sdk/client-s3';
import { tolerating } from '../../../aws/aws-error.ts';
import { s3 } from '../../../aws/services/s3.ts';
import type {
  Bucket_BucketEncryption,
  Bucket_IntelligentTieringConfiguration,
} from '../../../schema/generated/aws-s3.ts';
import { loosely } from '../../parts/shapes.ts';
import { addressOf, type BucketAddress } from '../buckets.ts';
import { answered, whereOffered } from './answers.ts';
import { conditionsOf, filterOf } from './filters.ts';
import { listSetting, type Setting, setting } from './setting.ts';

export const encryption = setting('BucketEncryption', {
  put(bucket, { ServerSideEncryptionConfiguration }) {
    const Rules = ServerSideEncryptionConfiguration.map(({ ServerSideEncryptionByDefault, ...same }) => ({
      ...same,
      ApplyServerSideEncryptionByDefault: ServerSideEncryptionByDefault,
    }));
    return new PutBucketEncryptionCommand({ ...bucket, ServerSideEncryptionConfiguration: loosely({ Rules }) });
  },
  remove: (bucket) => new DeleteBucketEncryptionCommand(bucket),
  async get(aws, bucket) {
    const live = await aws.sendIfExists(s3, new GetBucketEncryptionCommand(bucket));
    const rules = live?.ServerSideEncryptionConfiguration?.Rules?.map(
      ({ ApplyServerSideEncryptionByDefault, ...same }) => ({
        ...same,
        ServerSideEncryptionByDefault: ApplyServerSideEncryptionByDefault,
      }),
    );
    return rules && answered<Bucket_BucketEncryption>({ ServerSideEncryptionConfiguration: rules });
  },
});

const putStorageClass = (bucket: BucketAddress, DefaultStorageClass: string) =>
  new PutBucketDefaultStorageClassCommand({
    ...bucket,
    DefaultStorageClassConfiguration: loosely({ DefaultStorageClass }),
  });

export const defaultStorageClass = setting('DefaultStorageClass', {
  put: putStorageClass,
  remove: (bucket) => putStorageClass(bucket, 'STANDARD'),
  async get(aws, bucket) {
    const live = await whereOffered(aws.send(s3, new GetBucketDefaultStorageClassCommand(bucket)));
    return live?.DefaultStorageClassConfiguration?.DefaultStorageClass;
  },
});

export const versioning: Setting = {
  properties: ['VersioningConfiguration'],
  async apply(change) {
    const { VersioningConfiguration: wanted } = change.properties;
    const VersioningConfiguration = loosely<VersioningConfiguration>(wanted ?? { Status: 'Suspended' });
    const put = change.aws.send(s3, new PutBucketVersioningCommand({ ...addressOf(change), VersioningConfiguration }));
    // Object Lock keeps versioning on, whether or not the template asks for it.
    await (wanted ? put : tolerating(put, 'InvalidBucketState', /Object Lock/i));
  },
  async read(aws, bucket) {
    const { Status } = await aws.send(s3, new GetBucketVersioningCommand(bucket));
    return { VersioningConfiguration: Status && { Status } };
  },
};

const tieringFromS3 = ({ Filter, ...same }: IntelligentTieringConfiguration) =>
  answered<Bucket_IntelligentTieringConfiguration>({ ...same, ...conditionsOf(Filter) });

export const intelligentTiering = listSetting('IntelligentTieringConfigurations', {
  put: (address, { Prefix, TagFilters, ...same }) =>
    new PutBucketIntelligentTieringConfigurationCommand({
      ...address,
      IntelligentTieringConfiguration: loosely({ ...same, Filter: filterOf({ Prefix, TagFilters }) }),
    }),
  remove: (address) => new DeleteBucketIntelligentTieringConfigurationCommand(address),
  list: (aws, bucket) =>
    aws.all(
      s3,
      (ContinuationToken) => new ListBucketIntelligentTieringConfigurationsCommand({ ...bucket, ContinuationToken }),
      (page) => [page.IntelligentTieringConfigurationList?.map(tieringFromS3), page.NextContinuationToken],
    ),
});
