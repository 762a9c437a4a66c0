import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ApiGatewayV2 } from '@aws-sdk/client-apigatewayv2';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { IAM } from '@aws-sdk/client-iam';
import { Lambda } from '@aws-sdk/client-lambda';
import { SQS } from '@aws-sdk/client-sqs';
import { expect, test } from 'vitest';
import { newProject } from '../support/project.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const example = resolve('examples/serverless');

async function census() {
  return {
    apis: (await sandbox.client(ApiGatewayV2).getApis({})).Items.length,
    functions: (await sandbox.client(Lambda).listFunctions({})).Functions.length,
    roles: (await sandbox.client(IAM).listRoles({})).Roles.length,
    queues: (await sandbox.client(SQS).listQueues({})).QueueUrls?.length ?? 0,
    tables: (await sandbox.client(DynamoDB).listTables({})).TableNames.length,
  };
}

test('the example deploys from its source, is then unchanged, and is destroyed', { timeout: 300_000 }, async () => {
  expect(spawnSync(process.execPath, ['scripts/install.mjs', example]).status).toBe(0);
  const project = await newProject(sandbox);
  const [assembly, outputsFile] = ['cdk.out', 'out/outputs.json'].map((name) => join(project.directory, name));

  await project.run(['deploy', '--yes', '-o', assembly, '--outputs-file', outputsFile], { cwd: example });
  expect(await census()).toEqual({ apis: 1, functions: 3, roles: 3, queues: 2, tables: 1 });
  const { TableName } = JSON.parse(readFileSync(outputsFile, 'utf8')).ServerlessStack;
  const { Functions } = await sandbox.client(Lambda).listFunctions({});
  for (const { Environment } of Functions) expect(Object.values(Environment.Variables)).toContain(TableName);

  const again = await project.run(['deploy', '--app', assembly]);
  expect(again.calls.map(({ operation }) => operation)).toEqual(['GetObject']);

  await project.run(['destroy', '--app', assembly, '--yes']);
  expect(await census()).toEqual({ apis: 0, functions: 0, roles: 0, queues: 0, tables: 0 });
  expect(await project.state('ServerlessStack')).toBeUndefined();
});
