import { DescribeStacksCommand, DescribeTypeCommand, ListExportsCommand } from '@aws-sdk/client-cloudformation';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { cloudFormation } from '../../aws/services/cloudformation.ts';
import type { RegistrySchema } from '../../schema/registry.ts';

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

/** The type as AWS's registry has it today. */
export async function describeRegistryType(aws: Aws, TypeName: string) {
  const found = await aws.sendIfExists(cloudFormation, new DescribeTypeCommand({ Type: 'RESOURCE', TypeName }));
  if (found?.Schema === undefined) return undefined;
  const provisionable = found.ProvisioningType === 'FULLY_MUTABLE' || found.ProvisioningType === 'IMMUTABLE';
  return { schema: JSON.parse(found.Schema) as RegistrySchema, provisionable };
}
