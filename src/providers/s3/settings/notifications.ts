import {
  GetBucketNotificationConfigurationCommand,
  type NotificationConfiguration,
  PutBucketNotificationConfigurationCommand,
  type TopicConfiguration,
} from '@aws-sdk/client-s3';
import { s3 } from '../../../aws/services/s3.ts';
import type { Bucket_NotificationConfiguration, Bucket_TopicConfiguration } from '../../../schema/generated/aws-s3.ts';
import { loosely, unlessEmpty } from '../../parts/shapes.ts';
import { answered } from './answers.ts';
import { setting } from './setting.ts';

function triggerToS3({ Event, Filter, ...rest }: Omit<Bucket_TopicConfiguration, 'Topic'>) {
  return { ...rest, Events: [Event], Filter: Filter && { Key: { FilterRules: Filter.S3Key.Rules } } };
}

/** S3 lets one destination have several events; a template has an entry for each. */
function triggersFromS3<Destination>(
  destination: Destination,
  { Events = [], Filter }: Omit<TopicConfiguration, 'TopicArn'>,
) {
  // S3 capitalises `prefix` and `suffix` in its answers.
  const Rules = Filter?.Key?.FilterRules?.map(({ Name, Value }) => ({ Name: Name?.toLowerCase(), Value }));
  return Events.map((Event) => ({ ...destination, Event, Filter: Rules && { S3Key: { Rules } } }));
}

function toS3(configuration: Bucket_NotificationConfiguration): NotificationConfiguration {
  const { EventBridgeConfiguration, LambdaConfigurations, QueueConfigurations, TopicConfigurations, ...rest } =
    configuration;
  return loosely({
    ...rest,
    EventBridgeConfiguration: EventBridgeConfiguration?.EventBridgeEnabled ? {} : undefined,
    LambdaFunctionConfigurations: LambdaConfigurations?.map(({ Function: LambdaFunctionArn, ...trigger }) => ({
      LambdaFunctionArn,
      ...triggerToS3(trigger),
    })),
    QueueConfigurations: QueueConfigurations?.map(({ Queue, ...trigger }) => ({
      QueueArn: Queue,
      ...triggerToS3(trigger),
    })),
    TopicConfigurations: TopicConfigurations?.map(({ Topic, ...trigger }) => ({
      TopicArn: Topic,
      ...triggerToS3(trigger),
    })),
  });
}

function fromS3(live: NotificationConfiguration) {
  const destinations = {
    LambdaConfigurations: unlessEmpty(
      live.LambdaFunctionConfigurations?.flatMap((item) => triggersFromS3({ Function: item.LambdaFunctionArn }, item)),
    ),
    QueueConfigurations: unlessEmpty(
      live.QueueConfigurations?.flatMap((item) => triggersFromS3({ Queue: item.QueueArn }, item)),
    ),
    TopicConfigurations: unlessEmpty(
      live.TopicConfigurations?.flatMap((item) => triggersFromS3({ Topic: item.TopicArn }, item)),
    ),
  };
  const EventBridgeEnabled = live.EventBridgeConfiguration !== undefined;
  if (!EventBridgeEnabled && !Object.values(destinations).some(Boolean)) return undefined;
  return answered<Bucket_NotificationConfiguration>({
    ...destinations,
    EventBridgeConfiguration: { EventBridgeEnabled },
  });
}

export const notifications = setting('NotificationConfiguration', {
  put: (bucket, configuration) =>
    new PutBucketNotificationConfigurationCommand({ ...bucket, NotificationConfiguration: toS3(configuration) }),
  remove: (bucket) => new PutBucketNotificationConfigurationCommand({ ...bucket, NotificationConfiguration: {} }),
  get: async (aws, bucket) => fromS3(await aws.send(s3, new GetBucketNotificationConfigurationCommand(bucket))),
});
