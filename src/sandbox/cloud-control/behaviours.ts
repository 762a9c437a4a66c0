// The types that have no direct provider, and for which being remembered is not enough.
import { randomBytes } from 'node:crypto';
import type * as EC2 from '@aws-sdk/client-ec2';
import { arnOf } from '../../core/environment.ts';
import { isObject, type Json } from '../../core/json.ts';
import { ServiceError } from '../gaps/gap.ts';
import { HandlerFailure, type Scope } from './handler.ts';
import { textOf } from './model.ts';
import type { Behaviour } from './remembering-handler.ts';

async function ec2<Result>({ call }: Scope, operation: string, input: object): Promise<Result> {
  try {
    return await call.moto<Result>(operation, input, 'ec2');
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error;
    if (/Duplicate|AlreadyExists/.test(error.code)) throw new HandlerFailure('AlreadyExists', error.message);
    const isGone = operation.startsWith('Delete') && /NotFound/.test(error.code);
    throw new HandlerFailure(isGone ? 'NotFound' : 'InvalidRequest', error.message);
  }
}

const tagged = (ResourceType: string, Tags: Json | undefined) =>
  Array.isArray(Tags) && Tags.some(isObject) ? { TagSpecifications: [{ ResourceType, Tags }] } : {};

const vpc: Behaviour = {
  async create({ CidrBlock, InstanceTenancy, Tags }, scope) {
    const request = { CidrBlock, InstanceTenancy, ...tagged('vpc', Tags) };
    const { Vpc: { VpcId = '' } = {} } = await ec2<EC2.CreateVpcResult>(scope, 'CreateVpc', request);
    const inside = { Filters: [{ Name: 'vpc-id', Values: [VpcId] }] };
    const groups = await ec2<EC2.DescribeSecurityGroupsResult>(scope, 'DescribeSecurityGroups', inside);
    return { VpcId, DefaultSecurityGroup: groups.SecurityGroups?.[0]?.GroupId, Ipv6CidrBlocks: [] };
  },
  delete: (VpcId, scope) => ec2(scope, 'DeleteVpc', { VpcId }),
};

const subnet: Behaviour = {
  async create({ VpcId, CidrBlock, AvailabilityZone, AvailabilityZoneId, Tags }, scope) {
    const request = { VpcId, CidrBlock, AvailabilityZone, AvailabilityZoneId, ...tagged('subnet', Tags) };
    const { Subnet: made = {} } = await ec2<EC2.CreateSubnetResult>(scope, 'CreateSubnet', request);
    const zone = { AvailabilityZone: made.AvailabilityZone, AvailabilityZoneId: made.AvailabilityZoneId };
    return { SubnetId: made.SubnetId, ...zone, Ipv6CidrBlocks: [] };
  },
  delete: (SubnetId, scope) => ec2(scope, 'DeleteSubnet', { SubnetId }),
};

const securityGroup: Behaviour = {
  async create({ GroupName = `group-${crypto.randomUUID()}`, GroupDescription: Description, VpcId, Tags }, scope) {
    const request = { GroupName, Description, VpcId, ...tagged('security-group', Tags) };
    const { GroupId } = await ec2<EC2.CreateSecurityGroupResult>(scope, 'CreateSecurityGroup', request);
    const found = await ec2<EC2.DescribeSecurityGroupsResult>(scope, 'DescribeSecurityGroups', { GroupIds: [GroupId] });
    return { Id: GroupId, GroupId, GroupName, VpcId: found.SecurityGroups?.[0]?.VpcId };
  },
  delete: (GroupId, scope) => ec2(scope, 'DeleteSecurityGroup', { GroupId }),
};

/** Each update registers a revision, which has an ARN of its own. */
const jobDefinition: Behaviour = {
  create: async ({ JobDefinitionName = `job-${crypto.randomUUID()}` }, { environment }) => ({
    JobDefinitionName,
    JobDefinitionArn: arnOf(environment, 'batch', `job-definition/${textOf(JobDefinitionName)}:1`),
  }),
  update: async ({ JobDefinitionArn }) => ({
    JobDefinitionArn: textOf(JobDefinitionArn).replace(/\d+$/, (revision) => String(Number(revision) + 1)),
  }),
};

const webAclOrPart = (kind: string): Behaviour => ({
  async create({ Name = `${kind}-${crypto.randomUUID()}`, Scope }, { environment }) {
    const Id = crypto.randomUUID();
    const reach = Scope === 'CLOUDFRONT' ? 'global' : 'regional';
    return { Name, Id, Arn: arnOf(environment, 'wafv2', `${reach}/${kind}/${textOf(Name)}/${Id}`) };
  },
});

const distribution: Behaviour = {
  create: async () => ({ DomainName: `d${randomBytes(7).toString('hex').slice(1)}.cloudfront.net` }),
};

export const BEHAVIOURS: Readonly<Record<string, Behaviour>> = {
  'AWS::Batch::JobDefinition': jobDefinition,
  'AWS::CloudFront::Distribution': distribution,
  'AWS::EC2::SecurityGroup': securityGroup,
  'AWS::EC2::Subnet': subnet,
  'AWS::EC2::VPC': vpc,
  'AWS::WAFv2::IPSet': webAclOrPart('ipset'),
  'AWS::WAFv2::RegexPatternSet': webAclOrPart('regexpatternset'),
  'AWS::WAFv2::RuleGroup': webAclOrPart('rulegroup'),
  'AWS::WAFv2::WebACL': webAclOrPart('webacl'),
};
