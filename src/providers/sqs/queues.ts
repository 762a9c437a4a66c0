// Lookups that both SQS providers need.
import { GetQueueAttributesCommand, ListQueuesCommand } from '@aws-sdk/client-sqs';
import type { Aws } from '../../aws/aws.ts';
import { sqs } from '../../aws/services/sqs.ts';

export async function queueAttributes(aws: Aws, QueueUrl: string) {
  const found = await aws.sendIfExists(sqs, new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['All'] }));
  return found && (found.Attributes ?? {});
}

export function queueUrls(aws: Aws): Promise<string[]> {
  return aws.all(
    sqs,
    // SQS paginates only when it is given a page size.
    (NextToken) => new ListQueuesCommand({ NextToken, MaxResults: 1000 }),
    (page) => [page.QueueUrls, page.NextToken],
  );
}
