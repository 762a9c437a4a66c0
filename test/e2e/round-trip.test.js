import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { IAM } from '@aws-sdk/client-iam';
import { Lambda } from '@aws-sdk/client-lambda';
import { S3 } from '@aws-sdk/client-s3';
import { SQS } from '@aws-sdk/client-sqs';
import { expect, test } from 'vitest';
import { briskClock } from '../support/brisk-clock.js';
import { modelsOf, resource } from '../support/cloud-control.js';
import { deployWithCloudFormation } from '../support/cloudformation.js';
import { cdk, newProject } from '../support/project.js';
import { useSandbox } from '../support/sandbox.js';
import { callLibrary } from './import/library.js';

const { aws_dynamodb: dynamodb, aws_iam: iam, aws_lambda: lambda, aws_s3: s3, aws_sqs: sqs } = cdk;
const sandbox = useSandbox();

const shop = (project, version) => (stack) => {
  const files = new s3.Bucket(stack, 'Files');
  files.grantRead(new iam.AccountPrincipal('111122223333'));
  const orders = new dynamodb.Table(stack, 'Orders', {
    partitionKey: { name: 'id', type: dynamodb.AttributeType.STRING },
  });
  const jobs = new sqs.Queue(stack, 'Jobs', { visibilityTimeout: cdk.Duration.minutes(version) });
  const handler = (scope, id, answer) => {
    project.write(`code-${answer}/index.js`, `exports.handler = async () => '${answer}';`);
    const code = lambda.Code.fromAsset(`${project.directory}/code-${answer}`);
    return new lambda.Function(scope, id, { runtime: lambda.Runtime.NODEJS_22_X, handler: 'index.handler', code });
  };
  orders.grantReadData(handler(stack, 'Api', `v${version}`));
  resource(stack, 'Reports', 'Athena::WorkGroup', { Name: 'reports', Description: `v${version}` });

  const back = new cdk.NestedStack(stack, 'Back');
  jobs.grantConsumeMessages(handler(back, 'Worker', 'steady'));
  new cdk.CfnOutput(stack, 'Letters', { value: new sqs.Queue(back, 'Letters').queueUrl });
  stack.tags.setTag('team', 'shop');
};

/** The physical id of each resource, by its logical id in the tree of stacks. Inline policies have no id of their own. */
async function physicalIds(StackName, prefix = '') {
  const { StackResourceSummaries } = await sandbox.client(CloudFormation).listStackResources({ StackName });
  const ids = {};
  for (const { LogicalResourceId, PhysicalResourceId, ResourceType } of StackResourceSummaries) {
    const name = prefix + LogicalResourceId;
    if (ResourceType === 'AWS::CloudFormation::Stack')
      Object.assign(ids, await physicalIds(PhysicalResourceId, `${name}/`));
    else ids[name] = /IAM::Policy|CDK::Metadata/.test(ResourceType) ? ResourceType : PhysicalResourceId;
  }
  return ids;
}

test('a stack goes from CloudFormation to crowfly and back, with its ids and data', async () => {
  const project = await newProject(sandbox);
  const [cloudFormation, storage, tables] = [CloudFormation, S3, DynamoDB].map((Client) => sandbox.client(Client));
  const call = (action, app, options) =>
    callLibrary(sandbox, { project }, action, { app, clock: briskClock, ...options });
  const original = project.synth(shop(project, 1));
  await deployWithCloudFormation(sandbox, original);
  const ids = await physicalIds('App');
  const idOf = (stem) => Object.entries(ids).find(([name]) => new RegExp(`(^|/)${stem}[\\dA-F]{8}$`).test(name))[1];
  const [Bucket, TableName, QueueUrl] = ['Files', 'Orders', 'Jobs'].map(idOf);
  await storage.putObject({ Bucket, Key: 'receipt', Body: 'paid' });
  await tables.putItem({ TableName, Item: { id: { S: '1' }, total: { N: '42' } } });

  const inlinePolicies = async (RoleName) => {
    const { PolicyNames } = await sandbox.client(IAM).listRolePolicies({ RoleName });
    const read = PolicyNames.map((PolicyName) => sandbox.client(IAM).getRolePolicy({ RoleName, PolicyName }));
    return (await Promise.all(read)).map(({ PolicyDocument }) => JSON.parse(decodeURIComponent(PolicyDocument)));
  };
  const lasting = async () => ({
    object: await (await storage.getObject({ Bucket, Key: 'receipt' })).Body.transformToString(),
    items: (await tables.scan({ TableName })).Items,
    bucketPolicy: JSON.parse((await storage.getBucketPolicy({ Bucket })).Policy),
    policies: await Promise.all(['ApiServiceRole', 'WorkerServiceRole'].map((role) => inlinePolicies(idOf(role)))),
    queues: (await sandbox.client(SQS).listQueues({})).QueueUrls.sort(),
    outputs: (await cloudFormation.describeStacks({ StackName: 'App' })).Stacks[0].Outputs,
  });
  const answerOf = async (name) =>
    JSON.parse((await sandbox.client(Lambda).invoke({ FunctionName: idOf(name) })).Payload.transformToString());
  const before = await lasting();
  expect(before).toMatchObject({ object: 'paid', items: [{ total: { N: '42' } }], policies: [[{}], [{}]] });
  const start = sandbox.calls.length;

  await call('importResources', original, { migrateFromCloudformation: true });
  expect((await cloudFormation.describeStacks({})).Stacks).toEqual([]);
  const updated = project.synth(shop(project, 2));
  expect(await call('deploy', updated, { iamWait: 0 })).toMatchObject({ status: 'succeeded' });
  const preview = await project.run(project.argsFor('export', ['--dry-run', '--json']));
  expect(preview.calls.filter(({ writes }) => writes)).toEqual([]);
  const [{ resources }] = JSON.parse(preview.stdout.trim().split('\n').at(-1)).stacks;
  expect(resources.filter(({ route }) => route !== 'import')).toMatchObject(
    Array(2).fill({ type: 'AWS::IAM::Policy', route: 'put' }),
  );

  const [exported] = (await call('exportStacks', updated)).stacks;
  const [stack] = (await cloudFormation.describeStacks({ StackName: 'App' })).Stacks;
  expect(exported).toMatchObject({ status: 'exported', stackId: stack.StackId, sideEffects: [] });
  expect(stack.Tags).toEqual([{ Key: 'team', Value: 'shop' }]);
  expect(await project.state()).toBeUndefined();
  expect(await physicalIds('App')).toEqual(ids);
  expect(await lasting()).toEqual(before);
  expect([await answerOf('Api'), await answerOf('Worker')]).toEqual(['v2', 'steady']);
  expect(await modelsOf(sandbox, 'Athena::WorkGroup')).toMatchObject([{ Name: 'reports', Description: 'v2' }]);
  const { Attributes } = await sandbox
    .client(SQS)
    .getQueueAttributes({ QueueUrl, AttributeNames: ['VisibilityTimeout'] });
  expect(Attributes.VisibilityTimeout).toBe('120');
  const { Resources } = JSON.parse((await cloudFormation.getTemplate({ StackName: 'App' })).TemplateBody);
  const policyOf = (Type) => Object.values(Resources).find((each) => each.Type === Type).DeletionPolicy;
  expect(['AWS::SQS::Queue', 'AWS::S3::Bucket'].map(policyOf)).toEqual(['Delete', 'Retain']);

  expect(await call('gc', undefined, { olderThan: 0 })).toMatchObject({ assets: [], kept: { inUse: 2 } });

  // What the next `cdk deploy` would send.
  await deployWithCloudFormation(sandbox, updated);
  expect(await physicalIds('App')).toEqual(ids);
  expect(await lasting()).toEqual(before);
  const remaking = /^(Create|Delete)(Table|Queue|Function|Role|Resource)$|^DeleteBucket|^DeleteRolePolicy/;
  expect(sandbox.calls.slice(start).filter(({ operation }) => remaking.test(operation))).toEqual([]);
});
