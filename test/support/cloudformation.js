import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { S3 } from '@aws-sdk/client-s3';
import { SSM } from '@aws-sdk/client-ssm';
import { packageAsset } from '../../src/assets/package.ts';
import { ACCOUNT } from './aws.js';

const CDK_BUCKET = `cdk-hnb659fds-assets-${ACCOUNT}-us-east-1`;

/** The stack, once no operation is under way on it. `cloudFormation` is the SDK's `CloudFormation` client. */
export async function settledStack(cloudFormation, StackName) {
  for (;;) {
    const [stack] = (await cloudFormation.describeStacks({ StackName })).Stacks;
    if (!/(?<!REVIEW)_IN_PROGRESS$/.test(stack.StackStatus)) return stack;
    await setTimeout(30);
  }
}

async function stackIn(status, cloudFormation, { StackId }) {
  const stack = await settledStack(cloudFormation, StackId);
  if (stack.StackStatus === status) return stack;
  const { StackEvents } = await cloudFormation.describeStackEvents({ StackName: StackId });
  throw new Error(StackEvents.flatMap(({ ResourceStatusReason }) => ResourceStatusReason ?? []).join('\n'));
}

/** Creates a stack, and throws the reasons unless that works. */
export const createdStack = async (cloudFormation, request) =>
  stackIn('CREATE_COMPLETE', cloudFormation, await cloudFormation.createStack(request));

/** Does what `cdk bootstrap` and `cdk deploy` do with an assembly's stack `App`. */
export async function deployWithCloudFormation(sandbox, assembly, request) {
  const read = (file) => readFileSync(join(assembly, file), 'utf8');
  const [s3, ssm, cloudFormation] = [S3, SSM, CloudFormation].map((Client) => sandbox.client(Client));
  await s3.createBucket({ Bucket: CDK_BUCKET });
  await ssm.putParameter({ Name: '/cdk-bootstrap/hnb659fds/version', Type: 'String', Value: '30', Overwrite: true });
  for (const { source, destinations } of Object.values(JSON.parse(read('App.assets.json')).files)) {
    const file = await packageAsset({ source: { ...source, path: join(assembly, source.path) } }, {});
    await s3.putObject({
      Bucket: CDK_BUCKET,
      Key: Object.values(destinations)[0].objectKey,
      Body: await buffer(Readable.from(file.body())),
    });
    await file.dispose();
  }
  const Tags = Object.entries(JSON.parse(read('manifest.json')).artifacts.App.properties.tags ?? {}).map(
    ([Key, Value]) => ({ Key, Value }),
  );
  const Capabilities = ['CAPABILITY_IAM', 'CAPABILITY_NAMED_IAM', 'CAPABILITY_AUTO_EXPAND'];
  const whole = { StackName: 'App', TemplateBody: read('App.template.json'), Tags, Capabilities, ...request };
  const exists = (await cloudFormation.describeStacks({})).Stacks.some(({ StackName }) => StackName === 'App');
  if (!exists) return createdStack(cloudFormation, whole);
  return stackIn('UPDATE_COMPLETE', cloudFormation, await cloudFormation.updateStack(whole));
}
