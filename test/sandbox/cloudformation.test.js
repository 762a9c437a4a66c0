import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CloudControl } from '@aws-sdk/client-cloudcontrol';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { IAM } from '@aws-sdk/client-iam';
import { S3 } from '@aws-sdk/client-s3';
import { SQS } from '@aws-sdk/client-sqs';
import { SSM } from '@aws-sdk/client-ssm';
import * as cdk from 'aws-cdk-lib';
import { expect, test } from 'vitest';
import { createdStack, settledStack } from '../support/cloudformation.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const cfn = () => sandbox.client(CloudFormation);
const body = (Resources, rest) => ({ TemplateBody: JSON.stringify({ Resources, ...rest }) });
const queue = (Properties = {}, more = {}) => ({ Type: 'AWS::SQS::Queue', Properties, ...more });
const create = (StackName, ...template) => createdStack(cfn(), { StackName, ...body(...template) });
const queueNames = async (QueueNamePrefix) =>
  ((await sandbox.client(SQS).listQueues({ QueueNamePrefix })).QueueUrls ?? []).map((url) => url.split('/').at(-1));

async function idsOf(StackName) {
  const { StackResourceSummaries } = await cfn().listStackResources({ StackName });
  return Object.fromEntries(StackResourceSummaries.map((one) => [one.LogicalResourceId, one.PhysicalResourceId]));
}

async function after(request, StackName) {
  const { StackId = StackName } = await request;
  return settledStack(cfn(), StackId);
}

async function changeSet(StackName, request) {
  const { Id } = await cfn().createChangeSet({ StackName, ChangeSetName: `c${crypto.randomUUID()}`, ...request });
  const describe = () => cfn().describeChangeSet({ ChangeSetName: Id });
  await expect.poll(async () => (await describe()).Status).not.toBe('CREATE_IN_PROGRESS');
  return describe();
}

const execute = ({ ChangeSetId, StackId }) => after(cfn().executeChangeSet({ ChangeSetName: ChangeSetId }), StackId);

const HANDLER = `const response = require('cfn-response');
exports.handler = (event, context) => response.send(event, context, 'SUCCESS', { Echo: event.ResourceProperties.Word }, 'echo');`;

async function publishedApp() {
  const app = new cdk.App({ analyticsReporting: true });
  const stack = new cdk.Stack(app, 'Shop', { env: { account: '123456789012', region: 'us-east-1' } });
  const jobs = new cdk.aws_sqs.Queue(stack, 'Jobs', { enforceSSL: true });
  new cdk.aws_s3.Bucket(stack, 'Files');
  new cdk.aws_athena.CfnWorkGroup(stack, 'Reports', { name: 'reports' });
  const handler = new cdk.aws_lambda.Function(stack, 'Echo', {
    runtime: cdk.aws_lambda.Runtime.NODEJS_22_X,
    handler: 'index.handler',
    code: cdk.aws_lambda.Code.fromInline(HANDLER),
  });
  handler.addPermission('Open', { principal: new cdk.aws_iam.ServicePrincipal('sns.amazonaws.com') });
  jobs.grantSendMessages(handler);
  const Word = new cdk.CfnParameter(stack, 'Word', { noEcho: true }).valueAsString;
  const echo = new cdk.CustomResource(stack, 'Said', { serviceToken: handler.functionArn, properties: { Word } });
  const child = new cdk.NestedStack(stack, 'Child');
  const inner = new cdk.aws_ssm.StringParameter(child, 'Inner', { stringValue: echo.getAttString('Echo') });
  new cdk.CfnOutput(stack, 'InnerName', { value: inner.parameterName });
  const { directory } = app.synth();
  const read = (file) => readFileSync(join(directory, file), 'utf8');
  const s3 = sandbox.client(S3);
  for (const { source, destinations } of Object.values(JSON.parse(read('Shop.assets.json')).files)) {
    const [{ bucketName: Bucket, objectKey: Key }] = Object.values(destinations);
    await s3.createBucket({ Bucket });
    await s3.putObject({ Bucket, Key, Body: read(source.path) });
  }
  return read('Shop.template.json');
}

test('a CDK stack is made, has its policies changed, and is deleted around what it retains', async () => {
  const TemplateBody = await publishedApp();
  const StackName = 'Shop';
  const Parameters = [{ ParameterKey: 'Word', ParameterValue: 'hush' }];
  const request = { StackName, TemplateBody, Parameters, Tags: [{ Key: 'team', Value: 'shop' }] };
  await expect(cfn().createStack(request)).rejects.toThrow('Unable to fetch parameters [/cdk-bootstrap/');
  const ssm = sandbox.client(SSM);
  await ssm.putParameter({ Name: '/cdk-bootstrap/hnb659fds/version', Type: 'String', Value: '30' });
  await expect(cfn().createStack(request)).rejects.toThrow('Requires capabilities : [CAPABILITY_IAM]');
  const Capabilities = ['CAPABILITY_IAM'];
  const stack = await createdStack(cfn(), { ...request, Capabilities, EnableTerminationProtection: true });

  expect(stack.Parameters).toMatchObject([{ ParameterValue: '****' }, { ResolvedValue: '30' }]);
  const Name = stack.Outputs[0].OutputValue;
  expect((await ssm.getParameter({ Name })).Parameter.Value).toBe('hush');
  const ids = await idsOf(StackName);
  const idOf = (start) =>
    Object.entries(ids).find(([logicalId]) => new RegExp(`^${start}[0-9A-F]{8}$`).test(logicalId))[1];
  expect(ids).toMatchObject({ Said: 'echo', Reports: 'reports', CDKMetadata: expect.any(String) });
  expect(idOf('Files')).toMatch(/^shop-files[0-9a-f]{8}-[a-z0-9]{12}$/);
  expect(idOf('EchoOpen')).toMatch(/^Shop-EchoOpen/);
  expect(idOf('JobsPolicy')).toMatch(/^Shop-JobsPolicy/);
  expect((await sandbox.client(SQS).listQueueTags({ QueueUrl: idOf('Jobs') })).Tags).toEqual({ team: 'shop' });
  const policies = () => sandbox.client(IAM).listRolePolicies({ RoleName: idOf('EchoServiceRole') });
  expect((await policies()).PolicyNames).toHaveLength(1);
  const workGroup = () =>
    sandbox.client(CloudControl).getResource({ TypeName: 'AWS::Athena::WorkGroup', Identifier: 'reports' });
  expect((await workGroup()).ResourceDescription.Identifier).toBe('reports');
  const child = idOf('ChildNestedStackChildNestedStackResource');
  expect((await settledStack(cfn(), child)).ParentId).toBe(stack.StackId);

  const template = JSON.parse((await cfn().getTemplate({ StackName })).TemplateBody);
  template.Resources.Reports.DeletionPolicy = 'Retain';
  const kept = [{ ParameterKey: 'Word', UsePreviousValue: true }];
  const update = cfn().updateStack({
    StackName,
    TemplateBody: JSON.stringify(template),
    Parameters: kept,
    Capabilities,
  });
  expect((await after(update)).StackStatus).toBe('UPDATE_COMPLETE');
  expect(await idsOf(StackName)).toEqual(ids);

  await expect(cfn().deleteStack({ StackName })).rejects.toThrow('TerminationProtection');
  await cfn().updateTerminationProtection({ StackName, EnableTerminationProtection: false });
  expect((await after(cfn().deleteStack({ StackName }), stack.StackId)).StackStatus).toBe('DELETE_COMPLETE');
  await expect(cfn().describeStacks({ StackName })).rejects.toThrow('does not exist');
  expect((await workGroup()).ResourceDescription.Identifier).toBe('reports');
  expect((await sandbox.client(S3).listBuckets({})).Buckets.map((bucket) => bucket.Name)).toContain(idOf('Files'));
  expect(await queueNames('Shop')).toEqual([]);
  await expect(policies()).rejects.toMatchObject({ name: 'NoSuchEntityException' });
  await expect(ssm.getParameter({ Name })).rejects.toMatchObject({ name: 'ParameterNotFound' });
});

test('a failure rolls back, and leaves alone what was in the way', async () => {
  const StackName = 'Roll';
  await sandbox.client(SQS).createQueue({ QueueName: 'roll-taken' });
  const Taken = queue({ QueueName: 'roll-taken' }, { DependsOn: 'First' });
  await expect(create('Doomed', { First: queue({ QueueName: 'roll-new' }), Taken })).rejects.toThrow('already exists');
  await expect(cfn().updateStack({ StackName: 'Doomed', ...body({ Taken }) })).rejects.toThrow(
    'ROLLBACK_COMPLETE state',
  );

  const before = { Slow: queue({ QueueName: 'roll-slow', DelaySeconds: 1 }), First: queue({ QueueName: 'roll-a' }) };
  await create(StackName, before);
  await expect(cfn().updateStack({ StackName, ...body(before) })).rejects.toThrow('No updates are to be performed');
  const changed = { Slow: queue({ QueueName: 'roll-slow', DelaySeconds: 2 }), First: queue({ QueueName: 'roll-b' }) };
  const failed = await after(cfn().updateStack({ StackName, ...body({ ...changed, Taken }) }));
  expect(failed.StackStatus).toBe('UPDATE_ROLLBACK_COMPLETE');
  expect((await queueNames('roll')).sort()).toEqual(['roll-a', 'roll-slow', 'roll-taken']);
  const read = { QueueUrl: (await idsOf(StackName)).Slow, AttributeNames: ['DelaySeconds'] };
  expect((await sandbox.client(SQS).getQueueAttributes(read)).Attributes.DelaySeconds).toBe('1');

  const proposal = await changeSet(StackName, body({ First: changed.First }));
  expect(proposal.Changes.map(({ ResourceChange }) => ResourceChange.Action)).toEqual(['Modify', 'Remove']);
  expect((await execute(proposal)).StackStatus).toBe('UPDATE_COMPLETE');
  expect((await queueNames('roll')).sort()).toEqual(['roll-b', 'roll-taken']);
});

test('a bucket policy is not made over another, and a resource that will not go can be left behind', async () => {
  const Bucket = 'guarded';
  const s3 = sandbox.client(S3);
  await s3.createBucket({ Bucket });
  const denying = (Action) => ({
    Statement: [{ Effect: 'Deny', Principal: '*', Action, Resource: `arn:aws:s3:::${Bucket}/*` }],
  });
  await s3.putBucketPolicy({ Bucket, Policy: JSON.stringify(denying('s3:PutObject')) });
  const Policy = { Type: 'AWS::S3::BucketPolicy', Properties: { Bucket, PolicyDocument: denying('s3:GetObject') } };
  await expect(create('Over', { Policy })).rejects.toThrow('already exists');
  expect(JSON.parse((await s3.getBucketPolicy({ Bucket })).Policy)).toEqual(denying('s3:PutObject'));

  const Tags = [{ Key: 'note', Value: 'sandbox-fail:delete:AccessDenied' }];
  const { StackId: StackName } = await create('Stuck', { Queue: queue({ Tags }) });
  const deleting = async (more) => (await after(cfn().deleteStack({ StackName, ...more }), StackName)).StackStatus;
  await expect(deleting({ RetainResources: ['Queue'] })).rejects.toThrow('DELETE_FAILED state');
  expect(await deleting()).toBe('DELETE_FAILED');
  expect(await deleting({ RetainResources: ['Queue'] })).toBe('DELETE_COMPLETE');
  expect(await queueNames('Stuck')).toHaveLength(1);
});

test('an export that is in use stays, and an oversized template is refused', async () => {
  const Outputs = { Arn: { Value: { 'Fn::GetAtt': ['Queue', 'Arn'] }, Export: { Name: 'shared' } } };
  await create('Giver', { Queue: queue() }, { Outputs });
  const Tags = [{ Key: 'peer', Value: { 'Fn::ImportValue': 'shared' } }];
  await execute(await changeSet('Taker', { ChangeSetType: 'CREATE', ...body({ Queue: queue({ Tags }) }) }));
  expect((await cfn().listImports({ ExportName: 'shared' })).Imports).toEqual(['Taker']);
  expect(await after(cfn().deleteStack({ StackName: 'Giver' }), 'Giver')).toMatchObject({
    StackStatus: 'CREATE_COMPLETE',
    StackStatusReason: expect.stringContaining('in use by Taker'),
  });

  const padded = (size) => body({ Queue: queue() }, { Metadata: { padding: 'x'.repeat(size) } });
  await expect(cfn().createStack({ StackName: 'Big', ...padded(51_200) })).rejects.toThrow('51200');
  await sandbox.client(S3).createBucket({ Bucket: 'big' });
  await sandbox.client(S3).putObject({ Bucket: 'big', Key: 't', Body: padded(1_000_000).TemplateBody });
  const TemplateURL = 'https://big.s3.amazonaws.com/t';
  await expect(cfn().createStack({ StackName: 'Big', TemplateURL })).rejects.toThrow('1000000 bytes');
});

test('an import takes resources and stacks as they are, and refuses what AWS refuses', async () => {
  const { QueueUrl } = await sandbox.client(SQS).createQueue({ QueueName: 'loose' });
  const DeletionPolicy = 'Retain';
  const Queue = queue({ QueueName: 'loose' }, { DeletionPolicy });
  const entry = (LogicalResourceId, ResourceType, ResourceIdentifier) => ({
    LogicalResourceId,
    ResourceType,
    ResourceIdentifier,
  });
  const loose = entry('Queue', Queue.Type, { QueueUrl });
  const importing = (name, template, ...ResourcesToImport) =>
    changeSet(name, { ChangeSetType: 'IMPORT', ...template, ResourcesToImport });
  const Policy = {
    Type: 'AWS::SQS::QueuePolicy',
    DeletionPolicy,
    Properties: { Queues: [QueueUrl], PolicyDocument: {} },
  };

  expect((await cfn().getTemplateSummary(body({ Queue, Policy }))).ResourceIdentifierSummaries).toEqual([
    { ResourceType: Queue.Type, LogicalResourceIds: ['Queue'], ResourceIdentifiers: ['QueueUrl'] },
  ]);
  for (const [template, wanted, refusal] of [
    [body({ Queue: queue() }), loose, 'must have DeletionPolicy'],
    [body({ Queue, Other: queue() }), loose, 'modified resources [Other]'],
    [body({ Queue }, { Outputs: { Url: { Value: 'x' } } }), loose, 'cannot modify or add [Outputs]'],
    [body({ Policy }), entry('Policy', Policy.Type, { Id: 'x' }), 'not supported for Import'],
    [body({ Queue }), entry('Queue', Queue.Type, { QueueName: 'loose' }), 'Expected [QueueUrl]'],
  ])
    await expect(importing('In', template, wanted)).rejects.toThrow(refusal);
  const absent = await importing('In', body({ Queue }), entry('Queue', Queue.Type, { QueueUrl: `${QueueUrl}x` }));
  expect(absent).toMatchObject({ Status: 'FAILED', StatusReason: expect.stringContaining('was not found') });

  const inner = await execute(await importing('In', body({ Queue }), loose));
  expect([inner.StackStatus, await idsOf('In')]).toEqual(['IMPORT_COMPLETE', { Queue: QueueUrl }]);
  expect((await importing('Rival', body({ Queue }), loose)).StatusReason).toContain('already exists in stack');

  await sandbox.client(S3).createBucket({ Bucket: 'nest' });
  const nesting = async (Resources) => {
    await sandbox.client(S3).putObject({ Bucket: 'nest', Key: 'in', Body: body(Resources).TemplateBody });
    const Child = {
      Type: 'AWS::CloudFormation::Stack',
      DeletionPolicy,
      Properties: { TemplateURL: 'https://s3.amazonaws.com/nest/in' },
    };
    return importing('Out', body({ Child }), entry('Child', Child.Type, { StackId: inner.StackId }));
  };
  expect((await nesting({ Queue: queue() })).StatusReason).toContain('template of Child must match');
  const outer = await execute(await nesting({ Queue }));
  expect((await settledStack(cfn(), 'In')).ParentId).toBe(outer.StackId);
});
