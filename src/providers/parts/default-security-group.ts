import { DescribeSecurityGroupsCommand } from '@aws-sdk/client-ec2';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { ec2 } from '../../aws/services/ec2.ts';

/** What a resource that names no security group gets. Import this lazily: it loads EC2's client. */
export async function defaultSecurityGroup(aws: Aws, vpcId: string | undefined): Promise<string> {
  const Filters = [
    { Name: 'vpc-id', Values: [present(vpcId, 'a VPC id')] },
    { Name: 'group-name', Values: ['default'] },
  ];
  const { SecurityGroups } = await aws.send(ec2, new DescribeSecurityGroupsCommand({ Filters }));
  return present(SecurityGroups?.[0]?.GroupId, "the VPC's default security group");
}
