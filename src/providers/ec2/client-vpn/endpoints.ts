import { DescribeClientVpnEndpointsCommand } from '@aws-sdk/client-ec2';
import type { Aws } from '../../../aws/aws.ts';
import { ec2 } from '../../../aws/services/ec2.ts';
import { MINUTE } from '../../../core/clock.ts';

export const DEADLINE = { timeout: 30 * MINUTE, warnAfter: 15 * MINUTE, timeoutVariable: 'AWS_CLIENT_VPN_TIMEOUT' };

/** One, or all. Those being deleted are included. */
export async function endpoints(aws: Aws, id?: string) {
  const all = await aws.all(
    ec2,
    (NextToken) => new DescribeClientVpnEndpointsCommand({ ClientVpnEndpointIds: id ? [id] : undefined, NextToken }),
    (page) => [page.ClientVpnEndpoints, page.NextToken],
  );
  return all.filter(({ Status }) => Status?.Code !== 'deleted');
}
