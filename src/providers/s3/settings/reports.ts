// What S3 reports about a bucket's objects.
import {
  DeleteBucketAnalyticsConfigurationCommand,
  DeleteBucketInventoryConfigurationCommand,
  DeleteBucketMetricsConfigurationCommand,
  type AnalyticsConfiguration,
  type InventoryConfiguration,
  ListBucketAnalyticsConfigurationsCommand,
  ListBucketInventoryConfigurationsCommand,
  ListBucketMetricsConfigurationsCommand,
  type MetricsConfiguration,
  PutBucketAnalyticsConfigurationCommand,
  PutBucketInventoryConfigurationCommand,
  PutBucketMetricsConfigurationCommand,
} from '@aws-sdk/client-s3';
import { s3 } from '../../../aws/services/s3.ts';
import type {
  Bucket_AnalyticsConfiguration,
  Bucket_DataExport,
  Bucket_InventoryConfiguration,
  Bucket_MetricsConfiguration,
} from '../../../schema/generated/aws-s3.ts';
import { loosely, unlessEmpty } from '../../parts/shapes.ts';
import { answered } from './answers.ts';
import { conditionsOf, filterOf } from './filters.ts';
import { listSetting } from './setting.ts';

function exportToS3({ Destination: { BucketArn, ...destination }, ...same }: Bucket_DataExport) {
  return { ...same, Destination: { S3BucketDestination: { ...destination, Bucket: BucketArn } } };
}

function analyticsToS3({ Prefix, TagFilters, StorageClassAnalysis, ...same }: Bucket_AnalyticsConfiguration) {
  const { DataExport } = StorageClassAnalysis;
  return loosely<AnalyticsConfiguration>({
    ...same,
    Filter: filterOf({ Prefix, TagFilters }) as AnalyticsConfiguration['Filter'],
    StorageClassAnalysis: { ...StorageClassAnalysis, DataExport: DataExport && exportToS3(DataExport) },
  });
}

function analyticsFromS3({ Id, Filter, StorageClassAnalysis }: AnalyticsConfiguration) {
  const { DataExport } = StorageClassAnalysis ?? {};
  const { Bucket, ...destination } = DataExport?.Destination?.S3BucketDestination ?? {};
  return answered<Bucket_AnalyticsConfiguration>({
    Id,
    ...conditionsOf(Filter),
    StorageClassAnalysis: {
      DataExport: DataExport && { ...DataExport, Destination: { ...destination, BucketArn: Bucket } },
    },
  });
}

export const analytics = listSetting('AnalyticsConfigurations', {
  put: (address, item) =>
    new PutBucketAnalyticsConfigurationCommand({ ...address, AnalyticsConfiguration: analyticsToS3(item) }),
  remove: (address) => new DeleteBucketAnalyticsConfigurationCommand(address),
  list: (aws, bucket) =>
    aws.all(
      s3,
      (ContinuationToken) => new ListBucketAnalyticsConfigurationsCommand({ ...bucket, ContinuationToken }),
      (page) => [page.AnalyticsConfigurationList?.map(analyticsFromS3), page.NextContinuationToken],
    ),
});

function inventoryToS3(item: Bucket_InventoryConfiguration) {
  const { Destination, Enabled, OptionalFields, Prefix, ScheduleFrequency, ...same } = item;
  const { BucketArn, BucketAccountId, ...destination } = Destination;
  return loosely<InventoryConfiguration>({
    ...same,
    Destination: { S3BucketDestination: { ...destination, Bucket: BucketArn, AccountId: BucketAccountId } },
    Filter: Prefix ? { Prefix } : undefined,
    IsEnabled: Enabled,
    OptionalFields: unlessEmpty(OptionalFields),
    Schedule: { Frequency: ScheduleFrequency },
  });
}

function inventoryFromS3({ Destination, Filter, IsEnabled, Schedule, ...same }: InventoryConfiguration) {
  const { Bucket, AccountId, Format, Prefix } = Destination?.S3BucketDestination ?? {};
  return answered<Bucket_InventoryConfiguration>({
    ...same,
    Destination: { BucketArn: Bucket, BucketAccountId: AccountId, Format, Prefix },
    Enabled: IsEnabled,
    Prefix: Filter?.Prefix,
    ScheduleFrequency: Schedule?.Frequency,
  });
}

export const inventory = listSetting('InventoryConfigurations', {
  put: (address, item) =>
    new PutBucketInventoryConfigurationCommand({ ...address, InventoryConfiguration: inventoryToS3(item) }),
  remove: (address) => new DeleteBucketInventoryConfigurationCommand(address),
  list: (aws, bucket) =>
    aws.all(
      s3,
      (ContinuationToken) => new ListBucketInventoryConfigurationsCommand({ ...bucket, ContinuationToken }),
      (page) => [page.InventoryConfigurationList?.map(inventoryFromS3), page.NextContinuationToken],
    ),
});

function metricsToS3({
  AccessPointArn,
  Prefix,
  TagFilters,
  ...same
}: Bucket_MetricsConfiguration): MetricsConfiguration {
  return { ...same, Filter: filterOf({ AccessPointArn, Prefix, TagFilters }) as MetricsConfiguration['Filter'] };
}

const metricsFromS3 = ({ Id, Filter }: MetricsConfiguration) =>
  answered<Bucket_MetricsConfiguration>({ Id, ...conditionsOf(Filter) });

export const metrics = listSetting('MetricsConfigurations', {
  put: (address, item) =>
    new PutBucketMetricsConfigurationCommand({ ...address, MetricsConfiguration: metricsToS3(item) }),
  remove: (address) => new DeleteBucketMetricsConfigurationCommand(address),
  list: (aws, bucket) =>
    aws.all(
      s3,
      (ContinuationToken) => new ListBucketMetricsConfigurationsCommand({ ...bucket, ContinuationToken }),
      (page) => [page.MetricsConfigurationList?.map(metricsFromS3), page.NextContinuationToken],
    ),
});
