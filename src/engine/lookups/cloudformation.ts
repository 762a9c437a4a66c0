import { DescribeStacksCommand, ListExportsCommand } from '@aws-sdk/client-cloudformation';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { cloudFormation } from '../../aws/services/cloudformation.ts';

export async function cloudFormationExport(aws: Aws, name: string): Promise<string | undefined> {
  const exports = await aws.all(
    cloudFormation,
    (NextToken) => new ListExportsCommand({ NextToken }),
    (page) => [page.Exports, page.NextToken],
  );
  return exports.find(({ Name }) => Name === name)?.Value;
}

export async function cloudFormationOutput(aws: Aws, StackName: string, name: string): Promise<string | undefined> {
  const described = aws.send(cloudFormation, new DescribeStacksCommand({ StackName }));
  const found = await tolerating(described, 'ValidationError', /does not exist/);
  return found?.Stacks?.[0]?.Outputs?.find(({ OutputKey }) => OutputKey === name)?.OutputValue;
}
