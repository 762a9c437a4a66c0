import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { expect, test, vi } from 'vitest';
import { callOf, isStateWrite, newScene, operationsOf, parameter, queue, reportOf, table } from '../engine/scene.js';
import { requestsIn, storedResponses, storyOf, thing } from '../support/custom-resources.js';
import { cdk } from '../support/project.js';
import { dropConnection, refuse, useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();

/** A new `key` replaces the table. */
const twoStacks = (key, delaySeconds) => (app) => {
  const data = new cdk.Stack(app, 'Data');
  const orders = table(data, 'Orders', { partitionKey: { name: key, type: cdk.aws_dynamodb.AttributeType.STRING } });
  parameter(data, 'Table', orders.tableArn);
  const name = data.exportValue(queue(data, 'Jobs', { delaySeconds }).attrQueueName);
  const web = new cdk.Stack(app, 'Web');
  web.addStackDependency(data);
  parameter(web, 'Queue', `${name} ${delaySeconds}`);
};

async function expectTwoStacks(scene, key, delaySeconds) {
  const dynamodb = sandbox.client(DynamoDB);
  const [{ TableNames }, queues] = [await dynamodb.listTables({}), await scene.queueNames()];
  expect([TableNames.length, queues.length]).toEqual([1, 1]);
  const { Table } = await dynamodb.describeTable({ TableName: TableNames[0] });
  expect(Table).toMatchObject({ TableStatus: 'ACTIVE', KeySchema: [{ AttributeName: key }] });
  expect((await scene.queueAttributes(queues[0])).DelaySeconds).toBe(String(delaySeconds));
  expect(await scene.parameters()).toEqual({ '/Table': Table.TableArn, '/Queue': `${queues[0]} ${delaySeconds}` });
  for (const stack of ['Data', 'Web']) {
    const { intents, retired } = await scene.project.state(stack);
    expect({ intents, retired }).toEqual({ intents: [], retired: [] });
  }
}

/** Matches the first of `matches` that comes after an `earlier` one. */
function following(earlier, matches) {
  let seen = false;
  return (call) => {
    if (seen) return matches(call);
    seen = earlier(call);
    return false;
  };
}

const stateOf = (stack) => (call) => isStateWrite(call) && call.input.Key.endsWith(`/${stack}.json`);

test('two stacks survive kills at writes of state, while settling, and through a replacement and a destroy', async () => {
  const scene = await newScene(sandbox);
  const { project } = scene;
  const flags = ['--allow-data-loss'];
  project.synthApp(twoStacks('first', 1));
  sandbox.realistic(0.1);
  await scene.killed('deploy', 'after', following(stateOf('Data'), stateOf('Data')));
  await scene.killed('deploy', 'before', following(callOf('PutParameter', '/Table'), stateOf('Data')));
  await scene.deploy();
  await expectTwoStacks(scene, 'first', 1);

  const settling = following(callOf('CreateTable'), callOf('DescribeTable'));
  project.synthApp(twoStacks('second', 2));
  await scene.killed('deploy', 'after', settling, flags);
  await scene.killed('deploy', 'before', callOf('DeleteTable'), flags);
  await scene.deploy(undefined, { flags });
  await expectTwoStacks(scene, 'second', 2);

  sandbox.realistic(0);
  project.synthApp(twoStacks('third', 3));
  await scene.killed('deploy', 'after', callOf('PutParameter', '/Table'), flags);
  project.synthApp(twoStacks('second', 2));
  await scene.deploy(undefined, { flags });
  await expectTwoStacks(scene, 'second', 2);

  await scene.killed('destroy', 'after', callOf('DeleteTable'));
  await scene.killed('destroy', 'before', callOf('DeleteObject', 'Data.json'));
  await scene.destroy();
  expect((await sandbox.client(DynamoDB).listTables({})).TableNames).toEqual([]);
  expect([await scene.queueNames(), await scene.parameters()]).toEqual([[], {}]);
  expect([await project.state('Data'), await project.state('Web')]).toEqual([undefined, undefined]);
});

test('a stack that was killed half way protects the exports that it reads', async () => {
  const scene = await newScene(sandbox);
  const { project } = scene;
  const assembly = project.synthApp((app) => {
    new cdk.Stack(app, 'Data').exportValue('shared', { name: 'Shared' });
    parameter(new cdk.Stack(app, 'Web'), 'Copy', cdk.Fn.importValue('Shared'));
  });
  await project.run(['deploy', 'Data', '--app', assembly, '--yes']);
  await scene.killed('deploy', 'after', callOf('PutParameter'));
  const refused = await project.run(['destroy', 'Data', '--app', assembly, '--yes', '--json'], { code: 1 });
  expect(reportOf(refused).problems).toMatchObject([{ code: 'export-in-use' }]);
});

test('SIGTERM ends a wait and releases the stack; a second signal does not wait for a call in flight', async () => {
  const scene = await newScene(sandbox);
  scene.project.synth((stack) => parameter(stack, 'Later', 'x').node.addDependency(table(stack, 'Orders')));
  const create = scene.hold(callOf('CreateTable'));
  const impatient = scene.start('deploy');
  await create.arrived;
  impatient.child.kill('SIGINT');
  await vi.waitUntil(() => impatient.text.output.includes('stopping'), { timeout: 30_000 });
  impatient.child.kill('SIGINT');
  expect((await impatient.done).code).toBe(130);

  // From here a table takes longer than the test may.
  sandbox.realistic(1000);
  create.release();
  await vi.waitUntil(() => sandbox.calls.find(callOf('CreateTable')).status, { timeout: 30_000 });
  const polled = scene.hold(following(isStateWrite, callOf('DescribeTable')));
  const { child, done } = scene.start('deploy');
  await polled.arrived;
  polled.release();
  child.kill('SIGTERM');
  const result = await done;
  expect([result.code, reportOf(result).problems[0].code]).toEqual([2, 'interrupted']);
  expect(operationsOf(sandbox.calls)).toEqual(['CreateTable']);
  const { lease, resources } = await scene.project.state();
  expect({ lease, resources }).toMatchObject({ lease: undefined, resources: [{ settling: true }] });
});

test('a request that may not have reached its handler is sent again only if it did not', async () => {
  const scene = await newScene(sandbox);
  const failOnce = (fault) => {
    const remove = scene.on(callOf('Invoke'), (call, forward) => (remove(), fault(call, forward)));
  };
  const options = { flags: ['--iam-wait', '0s'] };
  failOnce((call) => refuse(call, { status: 500, code: 'ServiceException' }));
  const requests = requestsIn((await scene.deploy((stack) => thing(stack), options)).calls);
  expect(requests).toEqual([requests[0], requests[0]]);

  // The connection goes at once, and the handler starts only after crowfly has looked for its answer a few times.
  const polls = () => sandbox.calls.filter(callOf('GetObject', 'responses/')).length;
  failOnce((_, forward) => {
    const enough = polls() + 10;
    void vi.waitUntil(() => polls() >= enough, { timeout: 60_000 }).then(() => forward());
    return dropConnection();
  });
  const { calls } = await scene.deploy((stack) => thing(stack, { Value: 'b' }), options);
  expect(storyOf(calls)).toEqual(['Update one a>b']);
  expect(await storedResponses(sandbox)).toEqual([]);
});

test('a handler that outlives a killed run is waited for, and gets a Delete for what it made', async () => {
  const scene = await newScene(sandbox);
  scene.project.synth((stack) => thing(stack));
  const isAnswer = (call) => callOf('PutObject', 'responses/')(call) && call.input.Body?.length > 0;
  const answer = scene.hold(isAnswer);
  const { child, done } = scene.start('deploy', ['--iam-wait', '0s']);
  await answer.arrived;
  child.kill('SIGKILL');
  await done;

  // The request looks ten minutes old, and is answered at the third look.
  let looks = 0;
  scene.on(callOf('GetObject', 'responses/'), async (_, forward) => {
    const reply = await forward();
    if (++looks === 3) answer.release();
    return { ...reply, headers: { ...reply.headers, 'last-modified': new Date(Date.now() - 600_000).toUTCString() } };
  });
  expect(storyOf((await scene.destroy()).calls)).toEqual(['Delete one a']);
});
