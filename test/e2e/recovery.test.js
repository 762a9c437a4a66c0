import { ApiGatewayV2 } from '@aws-sdk/client-apigatewayv2';
import { KMS } from '@aws-sdk/client-kms';
import { S3 } from '@aws-sdk/client-s3';
import { expect, test, vi } from 'vitest';
import { callOf, isStateWrite, newScene, operationsOf, parameter, queue, reportOf } from '../engine/scene.js';
import { ACCOUNT } from '../support/aws.js';
import { cdk, resourceWrites } from '../support/project.js';
import { dropConnection, useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();

const app = (delaySeconds) => (stack) => {
  const jobs = queue(stack, 'Jobs', { delaySeconds });
  parameter(stack, 'Address', `${jobs.attrQueueName} ${delaySeconds}`);
};

async function expectApp(scene, delaySeconds) {
  const names = await scene.queueNames();
  expect(names).toHaveLength(1);
  expect((await scene.queueAttributes(names[0])).DelaySeconds).toBe(String(delaySeconds));
  expect(await scene.parameters()).toEqual({ '/Address': `${names[0]} ${delaySeconds}` });
  const { intents, retired, lease, resources } = await scene.project.state();
  expect({ intents, retired, lease }).toEqual({ intents: [], retired: [], lease: undefined });
  expect(resources.filter(({ attempts, deleting }) => attempts || deleting)).toEqual([]);
}

const assigned = (stack) => {
  new cdk.aws_kms.Key(stack, 'Key', { removalPolicy: cdk.RemovalPolicy.DESTROY });
  new cdk.aws_apigatewayv2.CfnApi(stack, 'Api', { name: 'api', protocolType: 'HTTP' });
};

async function expectOneOfEach(scene) {
  const { Keys } = await sandbox.client(KMS).listKeys({});
  const { Items } = await sandbox.client(ApiGatewayV2).getApis({});
  const recorded = (await scene.project.state()).resources.map(({ id }) => id);
  expect(new Set([...Keys.map(({ KeyId }) => KeyId), ...Items.map(({ ApiId }) => ApiId)])).toEqual(new Set(recorded));
}

test('each write finds its intent already stored', async () => {
  const scene = await newScene(sandbox);
  const seen = [];
  scene.on(
    (call) => resourceWrites([call]).length > 0,
    async ({ operation, input }, forward) => {
      const { intents, resources } = await scene.project.state();
      const target = input.QueueName ?? input.QueueUrl ?? input.Name;
      const record = resources.find(({ id }) => id === target);
      const intent = operation.startsWith('Delete') ? record?.deleting : record?.attempts;
      seen.push([operation, intent !== undefined || intents.some(({ name }) => name === target)]);
      return forward();
    },
  );
  await scene.deploy(app(1));
  await scene.deploy(app(2));
  await scene.destroy();
  expect(seen).toHaveLength(6);
  expect(seen.filter(([, stored]) => !stored)).toEqual([]);
});

test('a create, an update and a destroy that are killed are all put right by the next run', async () => {
  const scene = await newScene(sandbox);
  scene.project.synth(app(1));
  await scene.killed('deploy', 'before', callOf('CreateQueue'));
  await scene.killed('deploy', 'after', callOf('CreateQueue'));
  await scene.killed('deploy', 'after', callOf('PutParameter'));
  expect(operationsOf((await scene.deploy()).calls)).toEqual([]);
  await expectApp(scene, 1);

  scene.project.synth(app(2));
  await scene.killed('deploy', 'after', callOf('PutParameter'));
  await scene.deploy(app(1));
  await expectApp(scene, 1);

  await scene.killed('destroy', 'after', callOf('DeleteParameter'));
  expect(operationsOf((await scene.deploy()).calls)).toEqual(['PutParameter']);
  await expectApp(scene, 1);

  await scene.killed('destroy', 'after', callOf('DeleteQueue'));
  await scene.destroy();
  expect([await scene.queueNames(), await scene.project.state()]).toEqual([[], undefined]);
});

test('of two killed creates for one name, the one that made it is believed', async () => {
  const scene = await newScene(sandbox);
  const named = (delaySeconds) => (stack) => queue(stack, 'Jobs', { queueName: 'jobs', delaySeconds });
  scene.project.synth(named(1));
  await scene.killed('deploy', 'before', callOf('CreateQueue'));
  scene.project.synth(named(2));
  await scene.killed('deploy', 'after', callOf('CreateQueue'));

  const { plan } = await scene.deploy(named(1));
  expect(plan.stacks[0].resources).toMatchObject([{ action: 'update', changes: [{ before: 2, after: 1 }] }]);
  expect((await scene.queueAttributes('jobs')).DelaySeconds).toBe('1');
});

test('what a killed run made is deleted when the app no longer has it', async () => {
  const scene = await newScene(sandbox);
  scene.project.synth((stack) => new cdk.aws_apigatewayv2.CfnApi(stack, 'Api', { name: 'api', protocolType: 'HTTP' }));
  await scene.killed('deploy', 'after', callOf('CreateApi'));
  const { changes } = await scene.deploy(app(1));
  expect(changes.Api.action).toBe('delete');
  expect((await sandbox.client(ApiGatewayV2).getApis({})).Items).toEqual([]);
});

test('a lost reply, to a create or to a write of state, makes no duplicate and no failure', async () => {
  const scene = await newScene(sandbox);
  const loseOnce = (matches) => {
    const remove = scene.on(matches, async (_, forward) => {
      const reply = await forward();
      if (reply.status >= 400) return reply;
      remove();
      return dropConnection();
    });
  };
  loseOnce(callOf('CreateKey'));
  loseOnce(callOf('CreateApi'));
  loseOnce(isStateWrite);
  const { calls } = await scene.deploy(assigned);
  expect(operationsOf(calls).sort()).toEqual(['CreateApi', 'CreateKey']);
  await expectOneOfEach(scene);
});

test('an interrupt records the call in flight, starts no other, and releases the stack', async () => {
  const scene = await newScene(sandbox);
  scene.project.synth(app(1));
  const create = scene.hold(callOf('CreateQueue'));
  const { child, text, done } = scene.start('deploy');
  await create.arrived;
  child.kill('SIGINT');
  await vi.waitUntil(() => text.output.includes('stopping'), { timeout: 30_000 });
  create.release();

  const result = await done;
  expect([result.code, reportOf(result).problems[0].code]).toEqual([2, 'interrupted']);
  expect(operationsOf(result.calls)).toEqual(['CreateQueue']);
  const state = await scene.project.state();
  expect(state).toMatchObject({ resources: [{ logicalId: 'Jobs' }], intents: [] });
  expect(state.lease).toBeUndefined();
});

test('state that is cut short, or from a newer crowfly, is refused and left alone', async () => {
  const scene = await newScene(sandbox);
  const [s3, Bucket, Key] = [sandbox.client(S3), `crowfly-state-${ACCOUNT}`, 'crowfly/us-east-1/App.json'];
  await s3.createBucket({ Bucket });
  scene.project.synth(app(1));
  for (const [command, Body, code] of [
    ['deploy', '{"format":1,"stackName":"A', 'unreadable-state'],
    ['destroy', '{"format":2}', 'newer-state'],
  ]) {
    await s3.putObject({ Bucket, Key, Body });
    const { problems, calls } = await (command === 'deploy'
      ? scene.deploy(undefined, { code: 1 })
      : scene.destroy({ code: 1 }));
    expect(problems).toMatchObject([
      { code, at: `s3://${Bucket}/${Key}`, next: expect.stringContaining('Restoring state') },
    ]);
    expect(calls.filter(({ writes }) => writes)).toEqual([]);
  }
});
