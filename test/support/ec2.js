import { EC2 } from '@aws-sdk/client-ec2';

export const only = (Name, value) => ({ Filters: [{ Name, Values: [value] }] });

/** Live tags as a map, without crowfly's own. */
export const tagsOf = ({ Tags = [] }) =>
  Object.fromEntries(Tags.filter(({ Key }) => !Key.startsWith('crowfly:')).map(({ Key, Value }) => [Key, Value]));

/** A VPC with an attached internet gateway, and a subnet in each of two zones. */
export async function givenNetwork(sandbox) {
  const ec2 = sandbox.client(EC2);
  const { VpcId } = (await ec2.createVpc({ CidrBlock: '10.0.0.0/16' })).Vpc;
  const { InternetGatewayId } = (await ec2.createInternetGateway({})).InternetGateway;
  await ec2.attachInternetGateway({ VpcId, InternetGatewayId });
  const subnet = async (CidrBlock, AvailabilityZone) =>
    (await ec2.createSubnet({ VpcId, CidrBlock, AvailabilityZone })).Subnet.SubnetId;
  const group = async (GroupName) =>
    (await ec2.createSecurityGroup({ VpcId, GroupName, Description: GroupName })).GroupId;
  return {
    vpc: VpcId,
    gateway: InternetGatewayId,
    subnetA: await subnet('10.0.0.0/24', 'us-east-1a'),
    subnetB: await subnet('10.0.1.0/24', 'us-east-1b'),
    group: await group('one'),
    otherGroup: await group('two'),
  };
}

let image;

/** One of Amazon's images. Listing them takes moto a second, and they are the same after every reset. */
export async function anImage(ec2) {
  image ??= (await ec2.describeImages({ Owners: ['amazon'] })).Images[0].ImageId;
  return image;
}

export async function defaultGroupOf(sandbox, vpc) {
  const { SecurityGroups } = await sandbox.client(EC2).describeSecurityGroups(only('vpc-id', vpc));
  return SecurityGroups.find(({ GroupName }) => GroupName === 'default').GroupId;
}
