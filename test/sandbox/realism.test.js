import { ApiGatewayV2 } from '@aws-sdk/client-apigatewayv2';
import { AutoScaling } from '@aws-sdk/client-auto-scaling';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { EC2 } from '@aws-sdk/client-ec2';
import { ECS } from '@aws-sdk/client-ecs';
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { Firehose } from '@aws-sdk/client-firehose';
import { IAM } from '@aws-sdk/client-iam';
import { Lambda } from '@aws-sdk/client-lambda';
import { RDS } from '@aws-sdk/client-rds';
import { S3 } from '@aws-sdk/client-s3';
import { SFN } from '@aws-sdk/client-sfn';
import { SQS } from '@aws-sdk/client-sqs';
import { SSM } from '@aws-sdk/client-ssm';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { MINUTE, SECOND } from '../../src/core/clock.ts';
import { anImage, givenNetwork, only } from '../support/ec2.js';
import { kinesisOf } from '../support/kinesis.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const client = (Client, region = 'us-east-1') => sandbox.client(Client, region, { maxAttempts: 1 });

// The front runs in this process, so its clocks stand still until a test moves them.
const pass = (ms) => vi.advanceTimersByTime(ms);
beforeEach(async () => {
  await sandbox.reset();
  vi.useFakeTimers({ toFake: ['Date', 'performance'] });
  onTestFinished(() => vi.useRealTimers());
});

const outcome = (call) =>
  call.then(
    () => 'ok',
    ({ name, message }) => `${name}: ${message}`,
  );
const refused = async (call, pattern) => expect(await outcome(call)).toMatch(pattern);
const times = (count, call) => Promise.all(Array.from({ length: count }, (_, index) => outcome(call(index))));

const policy = (statement) => JSON.stringify({ Version: '2012-10-17', Statement: [{ Effect: 'Allow', ...statement }] });

async function newRole(RoleName) {
  const AssumeRolePolicyDocument = policy({ Principal: { Service: 'lambda.amazonaws.com' }, Action: 'sts:AssumeRole' });
  return (await client(IAM).createRole({ RoleName, AssumeRolePolicyDocument })).Role.Arn;
}

const EMPTY_ZIP = Buffer.from('504b0506'.padEnd(44, '0'), 'hex');
const newFunction = (FunctionName, Role, more) =>
  client(Lambda).createFunction({
    FunctionName,
    Role,
    Runtime: 'nodejs22.x',
    Handler: 'index.handler',
    Code: { ZipFile: EMPTY_ZIP },
    ...more,
  });

const interfacesIn = async (subnet) =>
  (await client(EC2).describeNetworkInterfaces(only('subnet-id', subnet))).NetworkInterfaces;

test('each service throttles in its own words, by region, and refills at the time scale', async () => {
  const put = (region) => () =>
    client(SSM, region).putParameter({ Name: crypto.randomUUID(), Value: 'x', Type: 'String' });
  const accepted = async (count, call) => (await times(count, call)).filter((result) => result === 'ok').length;
  expect(await accepted(8, put())).toBe(8);

  sandbox.realistic(0.1);
  expect(await accepted(8, put())).toBe(3);
  await refused(put()(), /^ThrottlingException: Rate exceeded/);
  expect(await accepted(3, put('eu-west-1'))).toBe(3);
  pass(70);
  expect(await accepted(8, put())).toBe(2);

  // Lambda's calls share one bucket, apart from a few.
  const lambda = client(Lambda);
  expect(await accepted(15, () => lambda.listFunctions({}))).toBe(15);
  await refused(lambda.listLayers({}), /^TooManyRequestsException/);
  await refused(lambda.getFunction({ FunctionName: 'none' }), /^ResourceNotFoundException/);
  expect(await times(6, () => kinesisOf(sandbox, { maxAttempts: 1 }).listStreams({}))).toContain(
    'LimitExceededException: Rate exceeded',
  );
});

test('other services see a new role, policy or instance profile only after a while', async () => {
  const [iam, ec2, ImageId] = [client(IAM), client(EC2), await anImage(client(EC2))];
  const { QueueUrl } = await client(SQS).createQueue({ QueueName: 'jobs' });
  const { QueueArn } = (await client(SQS).getQueueAttributes({ QueueUrl, AttributeNames: ['QueueArn'] })).Attributes;
  await client(S3).createBucket({ Bucket: 'store' });
  const LaunchTemplateData = { ImageId, InstanceType: 't3.micro', IamInstanceProfile: { Name: 'fresh' } };
  await ec2.createLaunchTemplate({ LaunchTemplateName: 'web', LaunchTemplateData });
  const oldRole = await newRole('old');

  sandbox.realistic(1);
  const role = await newRole('fresh');
  await iam.createInstanceProfile({ InstanceProfileName: 'fresh' });
  await iam.getRole({ RoleName: 'fresh' });
  await newFunction('worker', oldRole);
  const definition = JSON.stringify({ StartAt: 'Done', States: { Done: { Type: 'Succeed' } } });
  const group = { AutoScalingGroupName: 'web', MinSize: 0, MaxSize: 0, AvailabilityZones: ['us-east-1a'] };
  const destination = { RoleARN: role, BucketARN: 'arn:aws:s3:::store' };
  const Policy = policy({ Principal: { AWS: role }, Action: 's3:GetObject', Resource: 'arn:aws:s3:::store/*' });
  const uses = [
    [() => newFunction('new', role), /cannot be assumed by Lambda/],
    [() => ec2.runInstances({ ...LaunchTemplateData, MinCount: 1, MaxCount: 1 }), /Invalid IAM Instance Profile/],
    [
      () =>
        client(AutoScaling).createAutoScalingGroup({
          ...group,
          LaunchTemplate: { LaunchTemplateName: 'web', Version: '1' },
        }),
      /Invalid IAM Instance Profile/,
    ],
    [() => client(SFN).createStateMachine({ name: 'flow', definition, roleArn: role }), /to assume the provided role/],
    [
      () =>
        client(Firehose).createDeliveryStream({
          DeliveryStreamName: 'logs',
          ExtendedS3DestinationConfiguration: destination,
        }),
      /unable to assume role/,
    ],
    [() => client(S3).putBucketPolicy({ Bucket: 'store', Policy }), /Invalid principal in policy/],
  ];
  for (const [use, refusal] of uses) await refused(use(), refusal);
  pass(12 * SECOND);
  for (const [use] of uses) await use();

  const allow = (Action) =>
    iam.putRolePolicy({
      RoleName: 'old',
      PolicyName: Action.replace(':', ''),
      PolicyDocument: policy({ Action, Resource: '*' }),
    });
  const map = () => client(Lambda).createEventSourceMapping({ FunctionName: 'worker', EventSourceArn: QueueArn });
  await allow('sqs:ReceiveMessage');
  await refused(map(), /execution role does not have permissions/);
  pass(12 * SECOND);
  await allow('s3:GetObject');
  await map();
});

test('writes to one function, bucket or API conflict when they overlap', async () => {
  const [lambda, s3, apis] = [client(Lambda), client(S3), client(ApiGatewayV2)];
  const { FunctionArn } = await newFunction('shared', await newRole('role'));
  for (const Bucket of ['left', 'right']) await s3.createBucket({ Bucket });
  const { ApiId } = await apis.createApi({ Name: 'api', ProtocolType: 'HTTP' });
  const version = (Bucket) => s3.putBucketVersioning({ Bucket, VersioningConfiguration: { Status: 'Enabled' } });
  const permit = (FunctionName, StatementId) =>
    lambda.addPermission({ FunctionName, StatementId, Action: 'lambda:InvokeFunction', Principal: 's3.amazonaws.com' });

  sandbox.realistic(1);
  const pairs = [
    [(index) => permit(['shared', FunctionArn][index], `s${index}`), /^ResourceConflictException.*concurrent update/],
    [() => version('left'), /^OperationAborted/],
    [(index) => apis.createRoute({ ApiId, RouteKey: `GET /${index}` }), /^ConflictException.*concurrent modification/],
  ];
  for (const [write, refusal] of pairs) {
    expect(await times(2, write)).toEqual(expect.arrayContaining([expect.stringMatching(refusal), 'ok']));
  }
  expect(await times(2, (index) => version(['left', 'right'][index]))).toEqual(['ok', 'ok']);
  expect(await times(2, (index) => s3.putObject({ Bucket: 'left', Key: `${index}`, Body: 'x' }))).toEqual(['ok', 'ok']);
});

test('a function is Pending, and then takes one update at a time', async () => {
  const [lambda, role, named] = [client(Lambda), await newRole('role'), { FunctionName: 'slow' }];
  sandbox.realistic(1);
  expect((await newFunction('slow', role)).State).toBe('Pending');
  expect((await lambda.getFunction(named)).Configuration.State).toBe('Pending');
  for (const operation of ['invoke', 'updateFunctionConfiguration', 'publishVersion', 'deleteFunction']) {
    await refused(lambda[operation](named), /^ResourceConflictException.*state: Pending/);
  }
  await lambda.createFunctionUrlConfig({ ...named, AuthType: 'NONE' });

  pass(5 * SECOND);
  await lambda.updateFunctionConfiguration({ ...named, Timeout: 9 });
  expect(await lambda.getFunctionConfiguration(named)).toMatchObject({
    State: 'Active',
    LastUpdateStatus: 'InProgress',
  });
  await refused(lambda.updateFunctionCode({ ...named, ZipFile: EMPTY_ZIP }), /An update is in progress/);
  await refused(lambda.publishVersion(named), /An update is in progress/);
  pass(5 * SECOND);
  expect((await lambda.getFunctionConfiguration(named)).LastUpdateStatus).toBe('Successful');
  await lambda.publishVersion(named);
});

test('a table is ACTIVE before its backups and a new index, and takes time to go', async () => {
  const [dynamodb, TableName] = [client(DynamoDB), 'orders'];
  const keyed = (AttributeName) => ({
    AttributeDefinitions: [{ AttributeName, AttributeType: 'S' }],
    KeySchema: [{ AttributeName, KeyType: 'HASH' }],
  });
  const create = () => dynamodb.createTable({ TableName, BillingMode: 'PAY_PER_REQUEST', ...keyed('id') });
  const table = async () => (await dynamodb.describeTable({ TableName })).Table;
  const put = () => dynamodb.putItem({ TableName, Item: { id: { S: '1' } } });
  const backUp = () =>
    dynamodb.updateContinuousBackups({
      TableName,
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
    });
  function index(IndexName) {
    const { AttributeDefinitions, KeySchema } = keyed(IndexName);
    const Create = { IndexName, KeySchema, Projection: { ProjectionType: 'ALL' } };
    return dynamodb.updateTable({ TableName, AttributeDefinitions, GlobalSecondaryIndexUpdates: [{ Create }] });
  }

  sandbox.realistic(1);
  expect((await create()).TableDescription.TableStatus).toBe('CREATING');
  await refused(put(), /^ResourceNotFoundException/);
  await refused(dynamodb.deleteTable({ TableName }), /^ResourceInUseException.*being created/);
  pass(7 * SECOND);
  await put();
  await refused(backUp(), /^ContinuousBackupsUnavailableException/);
  pass(6 * SECOND);
  await backUp();

  await index('owner');
  expect((await table()).TableStatus).toBe('UPDATING');
  pass(MINUTE);
  expect(await table()).toMatchObject({ TableStatus: 'ACTIVE', GlobalSecondaryIndexes: [{ IndexStatus: 'CREATING' }] });
  await refused(index('state'), /Index is being updated/);
  await refused(dynamodb.deleteTable({ TableName }), /Cannot delete table while indexes/);
  pass(10 * MINUTE);

  await dynamodb.deleteTable({ TableName });
  expect((await table()).TableStatus).toBe('DELETING');
  await refused(create(), /^ResourceInUseException/);
  pass(MINUTE);
  await refused(table(), /^ResourceNotFoundException/);
});

test('a stream takes one change at a time', async () => {
  const [kinesis, StreamName] = [kinesisOf(sandbox, { maxAttempts: 1 }), 'clicks'];
  const summary = async () => (await kinesis.describeStreamSummary({ StreamName })).StreamDescriptionSummary;
  sandbox.realistic(1);
  await kinesis.createStream({ StreamName, ShardCount: 1 });
  const { StreamARN, StreamStatus } = await summary();
  const keep = () => kinesis.increaseStreamRetentionPeriod({ StreamARN, RetentionPeriodHours: 48 });
  expect(StreamStatus).toBe('CREATING');
  await refused(keep(), /^ResourceInUseException/);
  pass(MINUTE);
  await keep();
  await refused(kinesis.deleteStream({ StreamName }), /^ResourceInUseException.*UPDATING/);
  pass(MINUTE);
  await kinesis.deleteStream({ StreamName });
  expect((await summary()).StreamStatus).toBe('DELETING');
  pass(MINUTE);
  await refused(summary(), /^ResourceNotFoundException/);
});

test('a new EC2 id is briefly unknown, and a route needs its gateway attached', async () => {
  const ec2 = client(EC2);
  sandbox.realistic(1);
  const { VpcId } = (await ec2.createVpc({ CidrBlock: '10.0.0.0/16' })).Vpc;
  const { InternetGatewayId } = (await ec2.createInternetGateway({})).InternetGateway;
  await refused(ec2.createRouteTable({ VpcId }), /^InvalidVpcID.NotFound/);
  expect((await ec2.describeVpcs(only('vpc-id', VpcId))).Vpcs).toEqual([]);
  pass(2 * SECOND);
  expect((await ec2.describeVpcs(only('vpc-id', VpcId))).Vpcs).toHaveLength(1);
  const { RouteTableId } = (await ec2.createRouteTable({ VpcId })).RouteTable;
  pass(2 * SECOND);

  const route = () =>
    ec2.createRoute({ RouteTableId, DestinationCidrBlock: '0.0.0.0/0', GatewayId: InternetGatewayId });
  await refused(route(), /^InvalidParameterValue.*belong to different networks/);
  await ec2.attachInternetGateway({ VpcId, InternetGatewayId });
  await route();
});

test('a NAT gateway holds its subnet, its address and the internet gateway until it is deleted', async () => {
  const [ec2, { vpc, gateway, subnetA }] = [client(EC2), await givenNetwork(sandbox)];
  const { AllocationId } = await ec2.allocateAddress({ Domain: 'vpc' });
  const { NatGatewayId } = (await ec2.createNatGateway({ SubnetId: subnetA, AllocationId })).NatGateway;
  sandbox.realistic(1);
  const steps = [
    [
      () => ec2.detachInternetGateway({ VpcId: vpc, InternetGatewayId: gateway }),
      /^DependencyViolation.*mapped public/,
    ],
    [() => ec2.releaseAddress({ AllocationId }), /^InvalidIPAddress.InUse/],
    [() => ec2.deleteSubnet({ SubnetId: subnetA }), /^DependencyViolation/],
  ];
  await ec2.deleteNatGateway({ NatGatewayId });
  for (const [step, refusal] of steps) await refused(step(), refusal);
  pass(2 * MINUTE);
  for (const [step] of steps) await step();
});

test("another group's rule holds a group, and its own does not", async () => {
  const [ec2, { group, otherGroup }] = [client(EC2), await givenNetwork(sandbox)];
  const IpPermissions = [{ IpProtocol: '-1', UserIdGroupPairs: [{ GroupId: group }] }];
  for (const GroupId of [group, otherGroup]) await ec2.authorizeSecurityGroupIngress({ GroupId, IpPermissions });
  sandbox.realistic(1);
  await refused(ec2.deleteSecurityGroup({ GroupId: group }), /^DependencyViolation.*has a dependent object/);
  await ec2.deleteSecurityGroup({ GroupId: otherGroup });
  await ec2.deleteSecurityGroup({ GroupId: group });
});

/** Each makes something in `subnetA` and `group`, and returns how to delete it. */
const OWNERS = {
  async 'load balancer'({ subnetA, subnetB, group }) {
    const elb = client(ElasticLoadBalancingV2);
    const made = await elb.createLoadBalancer({ Name: 'web', Subnets: [subnetA, subnetB], SecurityGroups: [group] });
    return () => elb.deleteLoadBalancer({ LoadBalancerArn: made.LoadBalancers[0].LoadBalancerArn });
  },
  async service({ subnetA, group }) {
    const ecs = client(ECS);
    await ecs.createCluster({ clusterName: 'default' });
    const containerDefinitions = [{ name: 'web', image: 'web', memory: 512 }];
    await ecs.registerTaskDefinition({ family: 'web', networkMode: 'awsvpc', containerDefinitions });
    const networkConfiguration = { awsvpcConfiguration: { subnets: [subnetA], securityGroups: [group] } };
    await ecs.createService({ serviceName: 'web', taskDefinition: 'web', desiredCount: 1, networkConfiguration });
    return () => ecs.deleteService({ service: 'web', force: true });
  },
  async database({ subnetA, subnetB, group }) {
    const [rds, DBSubnetGroupName, DBInstanceIdentifier] = [client(RDS), 'data', 'data'];
    await rds.createDBSubnetGroup({
      DBSubnetGroupName,
      DBSubnetGroupDescription: 'data',
      SubnetIds: [subnetA, subnetB],
    });
    const engine = { Engine: 'postgres', DBInstanceClass: 'db.t3.micro', AllocatedStorage: 20, MultiAZ: true };
    const login = { MasterUsername: 'owner', MasterUserPassword: 'not-a-secret' };
    await rds.createDBInstance({
      DBInstanceIdentifier,
      DBSubnetGroupName,
      VpcSecurityGroupIds: [group],
      ...engine,
      ...login,
    });
    return () => rds.deleteDBInstance({ DBInstanceIdentifier, SkipFinalSnapshot: true });
  },
  async endpoint({ vpc, subnetA, group }) {
    const service = {
      ServiceName: 'com.amazonaws.us-east-1.sqs',
      VpcEndpointType: 'Interface',
      PrivateDnsEnabled: false,
    };
    const made = await client(EC2).createVpcEndpoint({
      ...service,
      VpcId: vpc,
      SubnetIds: [subnetA],
      SecurityGroupIds: [group],
    });
    return () => client(EC2).deleteVpcEndpoints({ VpcEndpointIds: [made.VpcEndpoint.VpcEndpointId] });
  },
  async instance({ subnetA, group }) {
    const place = { SubnetId: subnetA, SecurityGroupIds: [group] };
    const { Instances } = await client(EC2).runInstances({
      ImageId: await anImage(client(EC2)),
      MinCount: 1,
      MaxCount: 1,
      ...place,
    });
    return () => client(EC2).terminateInstances({ InstanceIds: [Instances[0].InstanceId] });
  },
};

test.each([
  { owner: 'load balancer', isPublic: true, lingers: true },
  { owner: 'service', lingers: true },
  { owner: 'database', lingers: true },
  { owner: 'endpoint', lingers: true },
  { owner: 'instance' },
])('the interface of a $owner holds its subnet and group', async ({ owner, isPublic, lingers }) => {
  const [ec2, network] = [client(EC2), await givenNetwork(sandbox)];
  const { vpc, gateway, subnetA: SubnetId, group: GroupId } = network;
  const remove = await OWNERS[owner](network);
  sandbox.realistic(1);
  if (lingers) await remove();
  expect(await interfacesIn(SubnetId)).toMatchObject([{ VpcId: vpc, Status: 'in-use', Groups: [{ GroupId }] }]);
  await refused(ec2.deleteSubnet({ SubnetId }), /^DependencyViolation/);
  await refused(ec2.deleteSecurityGroup({ GroupId }), /^DependencyViolation/);
  const detached = await outcome(ec2.detachInternetGateway({ VpcId: vpc, InternetGatewayId: gateway }));
  expect(detached).toMatch(isPublic ? /mapped public address/ : /^ok$/);

  if (!lingers) await remove();
  pass(30 * MINUTE);
  await ec2.deleteSubnet({ SubnetId });
  await ec2.deleteSecurityGroup({ GroupId });
});

test('functions share an interface, which Lambda deletes late, and only with their role', async () => {
  const [ec2, lambda, { subnetA, subnetB, group }] = [client(EC2), client(Lambda), await givenNetwork(sandbox)];
  const [kept, lost] = [await newRole('kept'), await newRole('lost')];
  const inside = (subnet) => ({ VpcConfig: { SubnetIds: [subnet], SecurityGroupIds: [group] } });
  await newFunction('first', kept, inside(subnetA));
  await newFunction('second', kept, inside(subnetA));
  await newFunction('orphan', lost, inside(subnetB));
  sandbox.realistic(1);
  await lambda.deleteFunction({ FunctionName: 'orphan' });
  await client(IAM).deleteRole({ RoleName: 'lost' });
  expect(await interfacesIn(subnetA)).toMatchObject([{ Description: 'AWS Lambda VPC ENI-first' }]);
  await lambda.deleteFunction({ FunctionName: 'first' });
  pass(60 * MINUTE);

  await lambda.deleteFunction({ FunctionName: 'second' });
  const [{ NetworkInterfaceId }] = await interfacesIn(subnetA);
  await refused(ec2.deleteNetworkInterface({ NetworkInterfaceId }), /^InvalidNetworkInterface.InUse/);
  pass(30 * MINUTE);
  await client(IAM).deleteRole({ RoleName: 'kept' });

  const left = (await ec2.describeNetworkInterfaces(only('description', 'AWS Lambda VPC ENI-*'))).NetworkInterfaces;
  expect(left).toMatchObject([{ SubnetId: subnetB, Status: 'available' }]);
  await refused(ec2.deleteSubnet({ SubnetId: subnetB }), /^DependencyViolation/);
  await ec2.deleteNetworkInterface({ NetworkInterfaceId: left[0].NetworkInterfaceId });
  await ec2.deleteSubnet({ SubnetId: subnetB });
});
