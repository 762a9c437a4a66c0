import { DescribeTypeCommand } from '@aws-sdk/client-cloudformation';
import type { Aws } from '../../aws/aws.ts';
import { cloudFormation } from '../../aws/services/cloudformation.ts';
import type { RegistrySchema } from '../../schema/registry.ts';

/** The type as AWS's registry has it today. */
export async function describeRegistryType(aws: Aws, TypeName: string) {
  const found = await aws.sendIfExists(cloudFormation, new DescribeTypeCommand({ Type: 'RESOURCE', TypeName }));
  if (found?.Schema === undefined) return undefined;
  const provisionable = found.ProvisioningType === 'FULLY_MUTABLE' || found.ProvisioningType === 'IMMUTABLE';
  return { schema: JSON.parse(found.Schema) as RegistrySchema, provisionable };
}
