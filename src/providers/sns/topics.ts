// Calls on topics that several SNS providers need.
import { GetTopicAttributesCommand, ListTopicsCommand, SetTopicAttributesCommand } from '@aws-sdk/client-sns';
import type { Aws } from '../../aws/aws.ts';
import { sns } from '../../aws/services/sns.ts';
import { regionOfArn } from '../../core/environment.ts';

/** SNS serves a topic and its subscriptions only in the topic's region. */
export const near = (aws: Aws, arn: string) => aws.inRegion(regionOfArn(arn) ?? aws.region);

export const ownerOf = (arn: string) => arn.split(':')[4];

export async function topicAttributes(aws: Aws, TopicArn: string) {
  const found = await near(aws, TopicArn).sendIfExists(sns, new GetTopicAttributesCommand({ TopicArn }));
  return found && (found.Attributes ?? {});
}

export const setTopicAttribute = (TopicArn: string, AttributeName: string, AttributeValue: string) =>
  new SetTopicAttributesCommand({ TopicArn, AttributeName, AttributeValue });

export function topicArns(aws: Aws): Promise<string[]> {
  return aws.all(
    sns,
    (NextToken) => new ListTopicsCommand({ NextToken }),
    (page) => [page.Topics?.flatMap(({ TopicArn }) => TopicArn ?? []), page.NextToken],
  );
}
