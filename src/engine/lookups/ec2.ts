import {
  DescribeAvailabilityZonesCommand,
  DescribeImagesCommand,
  DescribeInstancesCommand,
  DescribeKeyPairsCommand,
  DescribeNetworkAclsCommand,
  DescribeSecurityGroupsCommand,
  DescribeSubnetsCommand,
  DescribeVolumesCommand,
  DescribeVpcsCommand,
  type Filter,
  type Tag,
} from '@aws-sdk/client-ec2';
import type { Aws } from '../../aws/aws.ts';
import { ec2 } from '../../aws/services/ec2.ts';
import type { InventoryType } from '../../template/parameter-types.ts';
import type { InventoryItem } from '../../template/scope.ts';

type Ids = readonly string[] | undefined;

// Filters, unlike lists of ids, do not fail on one that is missing.
const among = (Name: string, ids: Ids): Filter[] | undefined => ids && [{ Name, Values: [...ids] }];

function item(id = '', tags: Tag[] = [], attributes: Record<string, string | undefined> = {}): InventoryItem {
  const entries = [...Object.entries(attributes), ...tags.map(({ Key, Value }) => [`Tags.${Key}`, Value] as const)];
  return {
    id,
    attributes: Object.fromEntries(entries.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]))),
  };
}

const zones = async (aws: Aws) => (await aws.send(ec2, new DescribeAvailabilityZonesCommand())).AvailabilityZones ?? [];

const subnets = (aws: Aws, Filters?: Filter[]) =>
  aws.all(
    ec2,
    (NextToken) => new DescribeSubnetsCommand({ Filters, NextToken }),
    (page) => [page.Subnets, page.NextToken],
  );

const groups = (aws: Aws, Filters?: Filter[]) =>
  aws.all(
    ec2,
    (NextToken) => new DescribeSecurityGroupsCommand({ Filters, NextToken }),
    (page) => [page.SecurityGroups, page.NextToken],
  );

async function vpcs(aws: Aws, ids: Ids): Promise<InventoryItem[]> {
  const [found, defaultGroups, defaultAcls] = await Promise.all([
    aws.all(
      ec2,
      (NextToken) => new DescribeVpcsCommand({ Filters: among('vpc-id', ids), NextToken }),
      (page) => [page.Vpcs, page.NextToken],
    ),
    groups(aws, among('group-name', ['default'])),
    aws.all(
      ec2,
      (NextToken) => new DescribeNetworkAclsCommand({ Filters: among('default', ['true']), NextToken }),
      (page) => [page.NetworkAcls, page.NextToken],
    ),
  ]);
  return found.map(({ VpcId, Tags }) =>
    item(VpcId, Tags, {
      DefaultSecurityGroup: defaultGroups.find((group) => group.VpcId === VpcId)?.GroupId,
      DefaultNetworkAcl: defaultAcls.find((acl) => acl.VpcId === VpcId)?.NetworkAclId,
    }),
  );
}

export const EC2_INVENTORIES: Record<
  Extract<InventoryType, `AWS::EC2::${string}`>,
  (aws: Aws, ids: Ids) => Promise<InventoryItem[]>
> = {
  'AWS::EC2::AvailabilityZone::Name': async (aws) => (await zones(aws)).map(({ ZoneName }) => item(ZoneName)),
  async 'AWS::EC2::Image::Id'(aws, ids) {
    const request = { Filters: among('image-id', ids), Owners: ids ? undefined : ['self'], IncludeDeprecated: true };
    return ((await aws.send(ec2, new DescribeImagesCommand(request))).Images ?? []).map(({ ImageId }) => item(ImageId));
  },
  'AWS::EC2::Instance::Id': (aws, ids) =>
    aws.all(
      ec2,
      (NextToken) => new DescribeInstancesCommand({ Filters: among('instance-id', ids), NextToken }),
      (page) => [
        page.Reservations?.flatMap(({ Instances = [] }) => Instances.map(({ InstanceId }) => item(InstanceId))),
        page.NextToken,
      ],
    ),
  async 'AWS::EC2::KeyPair::KeyName'(aws, ids) {
    const { KeyPairs = [] } = await aws.send(ec2, new DescribeKeyPairsCommand({ Filters: among('key-name', ids) }));
    return KeyPairs.map(({ KeyName }) => item(KeyName));
  },
  'AWS::EC2::SecurityGroup::GroupName': async (aws, ids) =>
    (await groups(aws, among('group-name', ids))).map(({ GroupName }) => item(GroupName)),
  'AWS::EC2::SecurityGroup::Id': async (aws, ids) =>
    (await groups(aws, among('group-id', ids))).map(({ GroupId, Tags }) => item(GroupId, Tags)),
  'AWS::EC2::Subnet::Id': async (aws, ids) =>
    (await subnets(aws, among('subnet-id', ids))).map(({ SubnetId, Tags, AvailabilityZone, VpcId }) =>
      item(SubnetId, Tags, { AvailabilityZone, VpcId }),
    ),
  'AWS::EC2::Volume::Id': (aws, ids) =>
    aws.all(
      ec2,
      (NextToken) => new DescribeVolumesCommand({ Filters: among('volume-id', ids), NextToken }),
      (page) => [page.Volumes?.map(({ VolumeId }) => item(VolumeId)), page.NextToken],
    ),
  'AWS::EC2::VPC::Id': vpcs,
};

/** What `Fn::GetAZs` gives: the zones that have a default subnet, or all of them if none has. */
export async function availabilityZones(aws: Aws): Promise<string[]> {
  const [all, defaults] = await Promise.all([zones(aws), subnets(aws, among('default-for-az', ['true']))]);
  const names = all
    .flatMap(({ ZoneName, ZoneType }) => (ZoneName && ZoneType === 'availability-zone' ? ZoneName : []))
    .sort();
  const withDefault = names.filter((name) => defaults.some(({ AvailabilityZone }) => AvailabilityZone === name));
  return withDefault.length > 0 ? withDefault : names;
}
