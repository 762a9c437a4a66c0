import { ListHostedZonesCommand } from '@aws-sdk/client-route-53';
import { DescribeParametersCommand } from '@aws-sdk/client-ssm';
import type { Aws } from '../../aws/aws.ts';
import { route53 } from '../../aws/services/route-53.ts';
import { ssm } from '../../aws/services/ssm.ts';
import { allFinished } from '../../core/collections.ts';
import type { InventoryType } from '../../template/parameter-types.ts';
import type { InventoryItem } from '../../template/scope.ts';
import { EC2_INVENTORIES } from './ec2.ts';
import { findParameter } from './ssm.ts';

const plain = (id = ''): InventoryItem => ({ id, attributes: {} });

const INVENTORIES: Record<InventoryType, (aws: Aws, ids?: readonly string[]) => Promise<InventoryItem[]>> = {
  ...EC2_INVENTORIES,
  'AWS::Route53::HostedZone::Id': (aws) =>
    aws.all(
      route53,
      (Marker) => new ListHostedZonesCommand({ Marker }),
      (page) => [page.HostedZones?.map(({ Id }) => plain(Id?.replace('/hostedzone/', ''))), page.NextMarker],
    ),
  async 'AWS::SSM::Parameter::Name'(aws, ids) {
    if (ids)
      return (await allFinished(ids.map(async (id) => ((await findParameter(aws, id)) ? [plain(id)] : [])))).flat();
    return aws.all(
      ssm,
      (NextToken) => new DescribeParametersCommand({ NextToken, MaxResults: 50 }),
      (page) => [page.Parameters?.map(({ Name }) => plain(Name)), page.NextToken],
    );
  },
};

export async function inventory(aws: Aws, type: InventoryType, ids?: readonly string[]): Promise<InventoryItem[]> {
  return (await INVENTORIES[type](aws, ids)).filter(({ id }) => ids?.includes(id) ?? true);
}
