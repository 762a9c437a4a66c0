// Settings of one resource that another resource of the app sets, or has AWS set.
import { own, stringsIn } from '../../core/json.ts';
import type { ResourceRecord } from '../../core/stack-state.ts';
import { namesFor } from '../attachments.ts';

/** A type that steers, the property by which it names its target, and the target's paths that it sets. */
type Steering = readonly [type: string, naming: string, paths: readonly string[]];

const SCALING = 'AWS::ApplicationAutoScaling::ScalableTarget';
const GROUP_SIZES = ['DesiredCapacity', 'MinSize', 'MaxSize'];

const STEERED: Readonly<Record<string, readonly Steering[]>> = {
  'AWS::AutoScaling::AutoScalingGroup': [
    ['AWS::AutoScaling::ScalingPolicy', 'AutoScalingGroupName', ['DesiredCapacity']],
    ['AWS::AutoScaling::ScheduledAction', 'AutoScalingGroupName', GROUP_SIZES],
    ['AWS::AutoScaling::LifecycleHook', 'AutoScalingGroupName', ['LifecycleHookSpecificationList']],
    ['AWS::ECS::CapacityProvider', 'AutoScalingGroupProvider', ['DesiredCapacity', 'LifecycleHookSpecificationList']],
  ],
  'AWS::DynamoDB::Table': [
    [SCALING, 'ResourceId', ['ProvisionedThroughput', 'GlobalSecondaryIndexes.ProvisionedThroughput']],
  ],
  'AWS::EC2::Instance': [['AWS::EC2::VolumeAttachment', 'InstanceId', ['Volumes']]],
  'AWS::ECS::Cluster': [
    [
      'AWS::ECS::ClusterCapacityProviderAssociations',
      'Cluster',
      ['CapacityProviders', 'DefaultCapacityProviderStrategy'],
    ],
  ],
  'AWS::ECS::Service': [[SCALING, 'ResourceId', ['DesiredCount']]],
  'AWS::Events::EventBus': [['AWS::Events::EventBusPolicy', 'EventBusName', ['Policy']]],
  'AWS::Lambda::Alias': [[SCALING, 'ResourceId', ['ProvisionedConcurrencyConfig']]],
  'AWS::Logs::LogGroup': [['Custom::LogRetention', 'LogGroupName', ['RetentionInDays']]],
  'AWS::S3::Bucket': [['Custom::S3BucketNotifications', 'BucketName', ['NotificationConfiguration']]],
};

/** One may end in the other, as `service/cluster/web` does in `web`. What scales an index names its table first. */
function names(text: string, name: string): boolean {
  const delimited = (some: string) => `/${some.replaceAll(':', '/')}`;
  const [one, other] = [delimited(text.replace(/\/index\/[^/]+$/, '')), delimited(name)];
  return one.endsWith(other) || other.endsWith(one);
}

/** The dotted paths of `record` that are not its own to keep. `others` are the records of its account and region. */
export function steeredPaths(record: ResourceRecord, others: readonly ResourceRecord[]): string[] {
  const aliases = namesFor(record);
  return (own(STEERED, record.type) ?? []).flatMap(([type, naming, paths]) => {
    const targets = others.flatMap((other) => (other.type === type ? stringsIn(other.properties[naming]) : []));
    return targets.some((target) => aliases.some((alias) => names(target, alias))) ? paths : [];
  });
}
