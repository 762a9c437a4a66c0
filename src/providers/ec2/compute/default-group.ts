import type { Aws } from '../../../aws/aws.ts';
import { securityGroups } from '../kinds.ts';

/** The security group of whatever names none. */
export async function defaultGroupOf(aws: Aws, vpcId: string): Promise<string> {
  const [group] = await securityGroups.where(aws, { 'vpc-id': vpcId, 'group-name': 'default' });
  return securityGroups.idOf(group);
}
