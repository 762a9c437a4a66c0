import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { Lambda } from '@aws-sdk/client-lambda';
import { S3 } from '@aws-sdk/client-s3';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import { expect, test } from 'vitest';
import { callOf, handler, newScene, operationsOf, parameter, queue } from '../engine/scene.js';
import { ACCOUNT } from '../support/aws.js';
import { createdStack } from '../support/cloudformation.js';
import { cdk } from '../support/project.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const { aws_sam: sam } = cdk;
const SERVERLESS = 'AWS::Serverless-2016-10-31';

const changeSetsOf = ({ calls }) => calls.filter(callOf('CreateChangeSet')).map(({ input }) => input);
const deletedStacksOf = ({ calls }) => calls.filter(callOf('DeleteStack')).map(({ input }) => input.StackName);

/** Like the applications that rotate secrets: it has a transform of its own, and tests a parameter for being empty. */
const APPLICATION = `
Transform: ${SERVERLESS}
Parameters:
  Queue: { Type: String, Default: '', AllowedPattern: '(arn:.*)?' }
Conditions:
  HasQueue: !Not [!Equals ['', !Ref Queue]]
Resources:
  Worker:
    Type: AWS::Serverless::Function
    Properties:
      FunctionName: worker
      Runtime: nodejs22.x
      Handler: index.handler
      InlineCode: exports.handler = async () => {};
      Description: !If [HasQueue, !Ref Queue, idle]
Outputs:
  Name: { Value: !Ref Worker }
`;

test('Serverless resources and applications are expanded once, by change sets that leave nothing behind', async () => {
  const scene = await newScene(sandbox);
  const [s3, lambda] = [sandbox.client(S3), sandbox.client(Lambda)];
  await s3.createBucket({ Bucket: 'applications' });
  await s3.putObject({ Bucket: 'applications', Key: 'worker.yaml', Body: APPLICATION });
  const app = (timeout) =>
    scene.project.synthApp((root) => {
      const base = new cdk.Stack(root, 'Base');
      const stack = new cdk.Stack(root, 'App');
      const password = new cdk.CfnParameter(stack, 'Password', { noEcho: true }).valueAsString;
      const variables = {
        IMPORTED: base.exportValue(parameter(base, 'Shared', 'shared').attrValue),
        READ: '{{resolve:ssm:/Shared}}',
        PASSWORD: password,
      };
      const code = { runtime: 'nodejs22.x', handler: 'index.handler', inlineCode: 'exports.handler = async () => {};' };
      new sam.CfnFunction(stack, 'Api', { ...code, functionName: 'api', timeout, environment: { variables } });
      const application = new sam.CfnApplication(stack, 'Application', {
        location: 'https://applications.s3.amazonaws.com/worker.yaml?X-Amz-Signature=0',
        parameters: { Queue: queue(stack, 'Jobs', { queueName: 'jobs' }).attrArn },
      });
      parameter(stack, 'Worker', application.getAtt('Outputs.Name').toString());
      stack.addMetadata('Bulk', 'x'.repeat(52_000));
      stack.addStackDependency(base);
    });
  const flags = ['--parameters', 'Password=correct horse'];
  app(10);

  const preview = await scene.deploy(undefined, { flags: [...flags, '--dry-run'] });
  expect(preview.changes).toMatchObject({
    ApiRole: { type: 'AWS::IAM::Role' },
    'Application/Worker': { action: 'create' },
  });
  expect(operationsOf(preview.calls)).toEqual(['CreateChangeSet', 'DeleteStack', 'CreateChangeSet', 'DeleteStack']);
  expect(deletedStacksOf(preview)).toEqual(changeSetsOf(preview).map(({ StackName }) => StackName));
  expect(changeSetsOf(preview)[0].TemplateURL).toContain('crowfly-assets');
  expect(JSON.stringify(changeSetsOf(preview))).not.toContain('correct horse');
  expect([
    await scene.project.state(),
    (await s3.listObjectsV2({ Bucket: `crowfly-assets-${ACCOUNT}-us-east-1` })).KeyCount,
  ]).toEqual([undefined, 0]);

  await scene.deploy(undefined, { flags });
  const api = () => lambda.getFunctionConfiguration({ FunctionName: 'api' });
  expect((await api()).Environment.Variables).toEqual({
    IMPORTED: 'shared',
    READ: 'shared',
    PASSWORD: 'correct horse',
  });
  expect((await lambda.getFunctionConfiguration({ FunctionName: 'worker' })).Description).toMatch(
    /^arn:aws:sqs:.*:jobs$/,
  );
  expect(await scene.parameters()).toMatchObject({ '/Worker': 'worker' });

  // With its signed URL long dead, the application is still known.
  await s3.deleteObject({ Bucket: 'applications', Key: 'worker.yaml' });
  expect(operationsOf((await scene.deploy()).calls)).toEqual([]);
  await s3.putObject({ Bucket: 'applications', Key: 'worker.yaml', Body: APPLICATION });

  app(20);
  const update = await scene.deploy();
  expect([Object.keys(update.changes), changeSetsOf(update).length, (await api()).Timeout]).toEqual([['Api'], 1, 20]);
  await scene.destroy();
  expect((await lambda.listFunctions({})).Functions).toEqual([]);
});

const rewritten = (stack, id, properties, call) =>
  new cdk.CfnResource(stack, id, {
    type: 'AWS::SSM::Parameter',
    properties: { Type: 'String', ...properties, 'Fn::Transform': call },
  });

const MACRO = `
exports.handler = async ({ requestId, fragment, params, templateParameterValues }) => {
  if (params.Fail) return { requestId, status: 'failure', errorMessage: 'told to fail' };
  const Value = [fragment.Value.toUpperCase(), templateParameterValues[params.Append], params.File].join(' ');
  return { requestId, status: 'success', fragment: { ...fragment, Value } };
};`;

test("snippets come from the assembly, and the account's own macros run on every deploy", async () => {
  const scene = await newScene(sandbox);
  const snippet = scene.project.write('snippet.yaml', 'Name: /Included\nValue: !Sub in ${AWS::Region}\n');
  const including = await scene.deploy((stack) => {
    const Location = new Asset(stack, 'Snippet', { path: snippet }).s3ObjectUrl;
    rewritten(stack, 'Included', {}, { Name: 'AWS::Include', Parameters: { Location } });
  });
  expect([changeSetsOf(including), await scene.parameters()]).toEqual([[], { '/Included': 'in us-east-1' }]);

  const macro = { Type: 'AWS::CloudFormation::Macro', Properties: { Name: 'Shout', FunctionName: 'shout' } };
  await createdStack(sandbox.client(CloudFormation), {
    StackName: 'Macros',
    TemplateBody: JSON.stringify({ Resources: { macro } }),
  });
  const withHandler = (stack) =>
    handler(stack, 'Macro', { functionName: 'shout', code: cdk.aws_lambda.Code.fromInline(MACRO) });
  await scene.deploy(withHandler);
  const words = scene.project.write('words.txt', 'words');
  const app = (Parameters) => (stack) => {
    withHandler(stack);
    new cdk.CfnParameter(stack, 'Mood', { default: 'calm' });
    new cdk.CfnParameter(stack, 'Password', { default: 'passphrase', noEcho: true });
    const File = new Asset(stack, 'Words', { path: words }).s3ObjectUrl;
    rewritten(
      stack,
      'Shouted',
      { Name: '/Shouted', Value: 'hello' },
      {
        Name: 'Shout',
        Parameters: { File, ...Parameters },
      },
    );
  };

  const failed = await scene.deploy(app({ Fail: 'yes' }), { code: 1 });
  expect(failed.problems).toMatchObject([
    { code: 'transform-failed', at: 'App', detail: expect.stringContaining('told to fail') },
  ]);
  expect(operationsOf(failed.calls)).toEqual(['CreateChangeSet', 'DeleteStack']);
  expect(failed.calls.some(callOf('PutObject', '.txt'))).toBe(true);
  const leaking = await scene.deploy(app({ Append: 'Password' }), { code: 1 });
  expect(leaking.problems).toMatchObject([{ code: 'exposed-secret' }]);

  await scene.deploy(app({ Append: 'Mood', File: 'none' }), { flags: ['--parameters', 'Mood=glad'] });
  expect(await scene.parameters()).toEqual({ '/Shouted': 'HELLO glad none' });
  expect(operationsOf((await scene.deploy()).calls)).toEqual(['CreateChangeSet', 'DeleteStack']);
});
