import { request } from 'node:http';
import { ApiGatewayV2 } from '@aws-sdk/client-apigatewayv2';
import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { EC2 } from '@aws-sdk/client-ec2';
import { IAM } from '@aws-sdk/client-iam';
import { Lambda } from '@aws-sdk/client-lambda';
import { Route53 } from '@aws-sdk/client-route-53';
import { S3 } from '@aws-sdk/client-s3';
import { SNS } from '@aws-sdk/client-sns';
import { SQS } from '@aws-sdk/client-sqs';
import { SSM } from '@aws-sdk/client-ssm';
import { describe, expect, onTestFinished, test } from 'vitest';
import { withInput } from '../../src/sandbox/api/call.ts';
import { decodeInput } from '../../src/sandbox/api/messages.ts';
import { answer, dropConnection, outputOf, refuse, useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const once = (Client) => sandbox.client(Client, 'us-east-1', { maxAttempts: 1 });
const send = (Client, operation, input) => once(Client)[operation[0].toLowerCase() + operation.slice(1)](input);
const intercept = (stage) => onTestFinished(sandbox.intercept(stage));

const AWKWARD = ' a&b <c> "d" +%é/\r\n';
const WHEN = new Date('2030-01-02T03:04:05Z');

// prettier-ignore
const EXCHANGES = [
  [SQS, 'sqs', 'CreateQueue', true, { QueueName: 'q', tags: { constructor: AWKWARD } }, { QueueUrl: 'u' }],
  [CloudWatchLogs, 'logs', 'DescribeLogGroups', false, { limit: 5 }, { logGroups: [{ logGroupName: 'g' }] }],
  [DynamoDB, 'dynamodb', 'GetItem', false,
    { TableName: 'table', Key: { id: { B: Buffer.from('ab') } } }, { Item: { id: { L: [{ BOOL: false }] } } }],
  [IAM, 'iam', 'CreateRole', true,
    { RoleName: 'r', AssumeRolePolicyDocument: '{}', MaxSessionDuration: 3600, Tags: [{ Key: 'k', Value: AWKWARD }] },
    { Role: { RoleName: AWKWARD, CreateDate: WHEN, Tags: [{ Key: 'k', Value: '' }] } }],
  [IAM, 'iam', 'UntagRole', true, { RoleName: 'r', TagKeys: Array.from({ length: 12 }, (_, i) => `k${i}`) }, {}],
  [SNS, 'sns', 'CreateTopic', true, { Name: 't', Attributes: { DisplayName: AWKWARD }, Tags: [] }, { TopicArn: 'a' }],
  [SNS, 'sns', 'GetTopicAttributes', false, { TopicArn: 'a' }, { Attributes: { Policy: '"'.repeat(5000), b: '1' } }],
  [EC2, 'ec2', 'DescribeVpcs', false,
    { Filters: [{ Name: 'tag:a', Values: ['x', 'y'] }], DryRun: false }, { Vpcs: [{ VpcId: 'v', IsDefault: true }] }],
  [Lambda, 'lambda', 'UntagResource', true, { Resource: 'arn:aws:lambda:x/y', TagKeys: ['a b', 'c'] }, {}],
  [Lambda, 'lambda', 'UpdateFunctionCode', true, { FunctionName: 'f', ZipFile: Buffer.from('zip') }, { Timeout: 3 }],
  [ApiGatewayV2, 'apigatewayv2', 'UpdateStage', true,
    { ApiId: 'a', StageName: '$default', DefaultRouteSettings: { ThrottlingRateLimit: 1.5 } },
    { StageName: '$default', CreatedDate: WHEN, StageVariables: { Name: 'v' } }],
  [S3, 's3', 'PutObject', true,
    { Bucket: 'b', Key: 'a b/../c+//', Body: Buffer.from('x'), Metadata: { m: 'v' }, IfNoneMatch: '*' }, { ETag: '"e"' }],
  [S3, 's3', 'CopyObject', true, { Bucket: 'b', Key: 'k', CopySource: 'b/j' }, { CopyObjectResult: { ETag: 'e' } }],
  [S3, 's3', 'HeadObject', false, { Bucket: 'b', Key: 'k' }, { LastModified: WHEN, Metadata: { m: 'v' } }],
  [S3, 's3', 'ListObjectsV2', false, { Bucket: 'b', Prefix: AWKWARD }, { Contents: [{ Key: 'a' }, { Key: '1' }] }],
  [S3, 's3', 'GetBucketLifecycleConfiguration', false, { Bucket: 'b' }, { Rules: [{ Filter: {}, Status: 'Enabled' }] }],
  [S3, 's3', 'GetBucketNotificationConfiguration', false, { Bucket: 'b' }, { EventBridgeConfiguration: {} }],
  [S3, 's3', 'ListBucketMetricsConfigurations', false, { Bucket: 'b' }, { MetricsConfigurationList: [{ Id: 'm' }] }],
  [S3, 's3', 'GetBucketMetricsConfiguration', false, { Bucket: 'b', Id: 'm' }, { MetricsConfiguration: { Id: 'm' } }],
  [S3, 's3', 'PutBucketAcl', true,
    { Bucket: 'b', AccessControlPolicy: { Grants: [{ Grantee: { Type: 'Group', URI: 'u' }, Permission: 'READ' }] } }, {}],
  [Route53, 'route53', 'CreateHostedZone', true,
    { Name: 'example.com', CallerReference: AWKWARD }, { Location: 'l', DelegationSet: { NameServers: ['a', 'b'] } }],
];

describe.each(EXCHANGES.map((row) => [row.slice(1, 3).join(' '), ...row]))(
  '%s',
  (_title, Client, service, operation, writes, input, output) => {
    test('is read from the SDK, and answered in a form that the SDK reads', async () => {
      intercept((call) => answer(call, output));
      expect(await send(Client, operation, input)).toMatchObject(output);
      expect(sandbox.calls.at(-1)).toMatchObject({ service, operation, writes, input });
    });

    test('survives being written and read again', async () => {
      let seen;
      intercept((call) => {
        const reply = answer(call, output);
        seen = { input: decodeInput(call, withInput(call, input).request), output: outputOf(call, reply) };
        return reply;
      });
      await send(Client, operation, input);
      expect(seen).toMatchObject({ input, output });
    });

    test('can be refused', async () => {
      intercept((call) => refuse(call, { status: 409, code: 'Busy', message: 'a <b> & "c"' }));
      const said = operation === 'HeadObject' ? {} : { name: 'Busy', message: 'a <b> & "c"' };
      await expect(send(Client, operation, input)).rejects.toMatchObject({
        ...said,
        $metadata: { httpStatusCode: 409 },
      });
      expect(sandbox.calls.at(-1).status).toBe(409);
    });
  },
);

test('URLs in replies lead back to the front', async () => {
  const { QueueUrl } = await once(SQS).createQueue({ QueueName: 'jobs' });
  expect(QueueUrl).toBe(`${sandbox.endpoint}/123456789012/jobs`);
});

test('a connection dropped after forwarding leaves the write done', async () => {
  const remove = sandbox.intercept(async (_call, forward) => {
    await forward();
    dropConnection();
  });
  const put = once(SSM).putParameter({ Name: 'dropped', Value: 'v', Type: 'String' });
  await expect(put).rejects.toMatchObject({ code: 'ECONNRESET' });
  remove();
  expect((await once(SSM).getParameter({ Name: 'dropped' })).Parameter.Value).toBe('v');
});

test('AWS-managed policies exist', async () => {
  const { Policy } = await once(IAM).getPolicy({ PolicyArn: 'arn:aws:iam::aws:policy/ReadOnlyAccess' });
  expect(Policy.PolicyName).toBe('ReadOnlyAccess');
});

test.each([
  ['ssm DescribeOpsItems', SSM, {}],
  ['ec2 DescribeCoipPools', EC2, {}],
  [
    'iam ListPoliciesGrantingServiceAccess',
    IAM,
    { Arn: 'arn:aws:iam::123456789012:role/r', ServiceNamespaces: ['s3'] },
  ],
  ['lambda GetAccountSettings', Lambda, {}],
  ['apigatewayv2 ListPortals', ApiGatewayV2, {}],
  ['s3 GetBucketMetadataConfiguration', S3, { Bucket: 'b' }],
])('%s, which moto lacks, is refused by name and not sent again', async (name, Client, input) => {
  const operation = name.split(' ')[1];
  await expect(sandbox.client(Client)[operation[0].toLowerCase() + operation.slice(1)](input)).rejects.toMatchObject({
    name: 'SandboxUnsupportedOperation',
    message: expect.stringContaining(name),
    $metadata: { httpStatusCode: 400, attempts: 1 },
  });
});

test.each([
  [403, { host: 'rebound.example' }],
  [403, { host: 'localhost.example:80' }],
  [403, { origin: 'https://page.example' }],
  [403, { 'sec-fetch-site': 'cross-site' }],
  [200, { host: 'localhost:1234' }],
])('answers %i to a request with %o', async (status, headers) => {
  const reply = await new Promise((resolve, reject) => {
    request(sandbox.endpoint, { headers }, resolve).on('error', reject).end();
  });
  reply.resume();
  expect(reply.statusCode).toBe(status);
});

test('reset empties the sandbox', async () => {
  await once(S3).createBucket({ Bucket: 'before-reset' });
  await sandbox.reset();
  expect(sandbox.calls).toEqual([]);
  // A front that remembered the bucket's owner would answer 403.
  const listing = once(S3).listObjectsV2({ Bucket: 'before-reset', ExpectedBucketOwner: '999999999999' });
  await expect(listing).rejects.toMatchObject({ name: 'NoSuchBucket' });
});
