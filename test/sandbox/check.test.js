import { ApiGatewayV2 } from '@aws-sdk/client-apigatewayv2';
import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { EC2 } from '@aws-sdk/client-ec2';
import { IAM } from '@aws-sdk/client-iam';
import { Lambda } from '@aws-sdk/client-lambda';
import { S3 } from '@aws-sdk/client-s3';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { SQS } from '@aws-sdk/client-sqs';
import { SSM } from '@aws-sdk/client-ssm';
import { expect, test } from 'vitest';
import { compilePattern } from '../../src/sandbox/api/patterns.ts';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const role = { RoleName: 'role', AssumeRolePolicyDocument: '{}' };
const fn = { FunctionName: 'absent' };

// prettier-ignore
test.each([
  ["null at 'QueueName'", 'MissingParameter', SQS, 'createQueue', {}],
  ["'a b' at 'logGroupName'", 'InvalidParameterException', CloudWatchLogs, 'createLogGroup', { logGroupName: 'a b' }],
  ["'Text' at 'Type'", 'ValidationException', SSM, 'putParameter', { Name: 'n', Value: 'v', Type: 'Text' }],
  ["'ten' at 'Limit'", 'SerializationException', DynamoDB, 'listTables', { Limit: 'ten' }],
  ['value less than or equal to 100', 'ValidationException', DynamoDB, 'listTables', { Limit: 101 }],
  ['length less than or equal to 64', 'ValidationError', IAM, 'createRole', { ...role, RoleName: 'r'.repeat(65) }],
  ['regular expression pattern', 'ValidationError', IAM, 'createRole', { ...role, RoleName: 'a role' }],
  ["null at 'Tags.1.member.Value'", 'ValidationError', IAM, 'createRole', { ...role, Tags: [{ Key: 'k' }] }],
  ['must be of type integer', 'ValidationError', IAM, 'createRole', { ...role, MaxSessionDuration: 3600.5 }],
  ["null at 'VpcId'", 'MissingParameter', EC2, 'createSubnet', { CidrBlock: '10.0.0.0/24' }],
  ["'shared' at 'InstanceTenancy'", 'InvalidParameterValue', EC2, 'createVpc', { InstanceTenancy: 'shared' }],
  ['value greater than or equal to 128', 'ValidationException', Lambda, 'updateFunctionConfiguration', { ...fn, MemorySize: 1 }],
  ["at 'Environment.Variables.key'", 'ValidationException', Lambda, 'updateFunctionConfiguration',
    { ...fn, Environment: { Variables: { 'A-B': '' } } }],
  ["'0' at 'MaxItems'", 'ValidationException', Lambda, 'listFunctions', { MaxItems: 0 }],
  ['2 validation errors detected', 'BadRequestException', ApiGatewayV2, 'createApi', { ProtocolType: 'FTP' }],
  ["'On' at 'VersioningConfiguration.Status'", 'MalformedXML', S3, 'putBucketVersioning',
    { Bucket: 'b', VersioningConfiguration: { Status: 'On' } }],
  ["'open' at 'ACL'", 'InvalidArgument', S3, 'createBucket', { Bucket: 'bucket', ACL: 'open' }],
])('refuses %s with %s', async (text, name, Client, method, input) => {
  await expect(sandbox.client(Client)[method](input)).rejects.toMatchObject({
    name,
    message: expect.stringContaining(text),
    $metadata: { httpStatusCode: 400 },
  });
});

test('a sensitive value is not repeated in the message', async () => {
  const creation = sandbox.client(SecretsManager).createSecret({ Name: 's', SecretString: 'hunter2'.repeat(10_000) });
  const { message } = await creation.catch((error) => error);
  expect(message).toContain("Value at 'SecretString'");
  expect(message).not.toContain('hunter2');
});

test('a runtime newer than the model passes', async () => {
  const update = sandbox.client(Lambda).updateFunctionConfiguration({ ...fn, Runtime: 'nodejs98.x' });
  await expect(update).rejects.toMatchObject({ name: 'ResourceNotFoundException' });
});

function post(service, target, body) {
  const authorization = `AWS4-HMAC-SHA256 Credential=a/20300101/us-east-1/${service}/aws4_request, Signature=0`;
  const headers = { authorization, 'x-amz-target': target, 'content-type': 'application/x-amz-json-1.0' };
  return fetch(sandbox.endpoint, { method: 'POST', headers, body });
}

test('a member newer than the model passes', async () => {
  expect((await post('sqs', 'AmazonSQS.ListQueues', '{"Newer":1}')).status).toBe(200);
  expect(sandbox.calls.at(-1).input).toEqual({ Newer: 1 });
});

test.each([
  ['SandboxUnsupportedOperation', 'sqs', 'AmazonSQS.NewerOperation', '{}'],
  ['SandboxUnsupportedOperation', 'newer-service', 'Newer.Operation', '{}'],
  ['SerializationException', 'sqs', 'AmazonSQS.ListQueues', '{'],
  ['SerializationException', 'sqs', 'AmazonSQS.ListQueues', '[]'],
])('answers %s to %s %s %s', async (code, ...request) => {
  const reply = await post(...request);
  expect([reply.status, (await reply.json()).__type]).toEqual([400, code]);
});

test.each([
  ['iam', '[\\w]+', 'a b', false],
  ['ecs', '\\S', 'a b', true],
  ['ssm', '^arn:', 'arn:aws', true],
  ['logs', '[\\p{L}]+', 'größe', true],
  ['events', '[\\.\\-_A-Za-z0-9\\_]+', 'a b', false],
  ['events', '.*', 'two\nlines', true],
  ['dynamodb', '\\p{Print}+', 'a', undefined],
  ['ssm', '\\A[a-z]+\\z', 'a', undefined],
  ['ssm', '[a-z&&[^b]]', 'a', undefined],
])('for %s, the pattern %s on %j gives %s', (service, pattern, text, result) => {
  expect(compilePattern(service, pattern)?.test(text)).toBe(result);
});
