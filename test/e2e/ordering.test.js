import { setTimeout as sleep } from 'node:timers/promises';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { expect, test } from 'vitest';
import { callOf, expectInOrder, handler, newScene, operationsOf, parameter, queue, table } from '../engine/scene.js';
import { cdk, resourceWrites } from '../support/project.js';
import { answer, outputOf, refuse, useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();

/** Makes new tables and functions look unfinished while `isPending()`. Returns a function that ends this. */
function keepPending(scene, isPending) {
  const unfinished = {
    CreateTable: (output) => (output.TableDescription.TableStatus = 'CREATING'),
    DescribeTable: (output) => (output.Table.TableStatus = 'CREATING'),
    CreateFunction: (output) => (output.State = 'Pending'),
    GetFunction: (output) => (output.Configuration.State = 'Pending'),
  };
  return scene.on(
    ({ operation }) => operation in unfinished,
    async (call, forward) => {
      const pending = isPending();
      const reply = await forward();
      if (!pending || reply.status >= 300) return reply;
      const output = outputOf(call, reply);
      unfinished[call.operation](output);
      return answer(call, output);
    },
  );
}

/** The times at which matching calls arrive. */
function timesOf(scene, matches) {
  const times = [];
  scene.on(matches, (_, forward) => (times.push(Date.now()), forward()));
  return times;
}

const notAssumable = (call) =>
  refuse(call, {
    status: 400,
    code: 'InvalidParameterValueException',
    message: 'The role defined for the function cannot be assumed by Lambda.',
  });

test('a new consumer needs its table or function only accepted, but DependsOn and the end need them ready', async () => {
  const scene = await newScene(sandbox);
  // Nothing becomes ready until the consumer at the end of the chain has been written, and some looks have followed.
  const looks = () => {
    const written = sandbox.calls.findIndex(callOf('PutParameter', '/Consumer'));
    return written < 0 ? 0 : sandbox.calls.slice(written).filter(callOf('DescribeTable')).length;
  };
  keepPending(scene, () => looks() < 2);
  const { calls } = await scene.deploy(
    (stack) => {
      const orders = table(stack, 'Orders');
      parameter(stack, 'Consumer', handler(stack, 'Api', { environment: { TABLE: orders.tableName } }).functionArn);
      parameter(stack, 'Dependent', 'x').node.addDependency(orders);
    },
    { flags: ['--resource-timeout', '60s'] },
  );
  expect(calls.findIndex(callOf('PutParameter', '/Dependent'))).toBeGreaterThan(
    calls.findLastIndex(callOf('DescribeTable')),
  );
  expect((await scene.project.state()).resources.filter(({ settling }) => settling)).toEqual([]);
});

test('a live route or alias moves only to code that is ready, and whose permissions have spread', async () => {
  const scene = await newScene(sandbox);
  const app = (version) => (stack) => {
    const grant = (code) =>
      code.addToRolePolicy(
        new cdk.aws_iam.PolicyStatement({ actions: ['sqs:*'], resources: [`arn:aws:sqs:*:*:q${version}`] }),
      );
    const routed = handler(stack, `Routed${version}`);
    const aliased = handler(stack, 'Aliased', { description: `version ${version}` });
    // A new logical id, but the same function in service.
    const renamed = handler(stack, `Renamed${version}`, { functionName: 'steady', description: `version ${version}` });
    [routed, aliased, renamed].forEach(grant);
    aliased.addAlias('live');
    new cdk.aws_apigatewayv2.HttpApi(stack, 'Api').addRoutes({
      path: '/',
      integration: new cdk.aws_apigatewayv2_integrations.HttpLambdaIntegration('Code', routed),
    });
  };
  await scene.deploy(app(1));

  const looksAt = (name) => callOf('GetFunction', `App-${name}`);
  const isUnready = () => sandbox.calls.filter(looksAt('Routed2')).length < 2;
  keepPending(scene, isUnready);
  const [routedPolicy, routeMove, aliasedPolicy, codeUpdate, renamedPolicy, renamedUpdate] = [
    callOf('PutRolePolicy', 'Routed2'),
    callOf('UpdateIntegration'),
    callOf('PutRolePolicy', 'Aliased'),
    callOf('UpdateFunctionConfiguration', 'Aliased'),
    callOf('PutRolePolicy', 'Renamed2'),
    callOf('UpdateFunctionConfiguration', 'steady'),
  ].map((matches) => timesOf(scene, matches));
  const { calls } = await scene.deploy(app(2), { flags: ['--iam-wait', '3s'] });

  expect(calls.filter(looksAt('Routed2')).length).toBeGreaterThan(1);
  expect(calls.findIndex(callOf('UpdateIntegration'))).toBeGreaterThan(calls.findLastIndex(looksAt('Routed2')));
  expectInOrder(
    calls,
    ...['UpdateFunctionConfiguration', 'PublishVersion', 'UpdateAlias', 'DeleteFunction'].map((name) => callOf(name)),
  );
  expect(codeUpdate[0] - aliasedPolicy[0]).toBeGreaterThan(2990);
  expect(renamedUpdate[0] - renamedPolicy[0]).toBeGreaterThan(2990);
  expect(routeMove[0] - routedPolicy[0]).toBeGreaterThan(2990);
});

test('an IAM refusal is retried only after a recent write to IAM, in this stack or an earlier one', async () => {
  const scene = await newScene(sandbox);
  const worker = (stack) => {
    const arn = stack.formatArn({ service: 'iam', region: '', resource: 'role', resourceName: 'worker' });
    handler(stack, 'Worker', { role: cdk.aws_iam.Role.fromRoleArn(stack, 'Role', arn) });
  };
  const relent = scene.on(callOf('CreateFunction'), notAssumable);
  const final = await scene.deploy(worker, { code: 1 });
  expect(operationsOf(final.calls)).toEqual(['CreateFunction']);
  relent();

  const once = scene.on(callOf('CreateFunction'), (call) => (once(), notAssumable(call)));
  scene.project.synthApp((app) => {
    const [roles, code] = ['Roles', 'Code'].map((id) => new cdk.Stack(app, id));
    const assumedBy = new cdk.aws_iam.ServicePrincipal('lambda.amazonaws.com');
    new cdk.aws_iam.Role(roles, 'Role', { roleName: 'worker', assumedBy });
    worker(code);
    code.addStackDependency(roles);
  });
  expect(operationsOf((await scene.deploy()).calls)).toEqual(['CreateRole', 'CreateFunction', 'CreateFunction']);
});

test('--no-wait leaves the wait and the cleanup to the next deploy, which a time limit can end', async () => {
  const scene = await newScene(sandbox);
  await scene.deploy((stack) => queue(stack, 'Old', { queueName: 'old' }));
  const finish = keepPending(scene, () => true);
  const hasty = await scene.deploy((stack) => table(stack, 'Orders'), { flags: ['--no-wait'] });
  expect(hasty.stacks[0].settling).toMatchObject([{ path: 'App/Orders/Resource' }]);
  expect(await scene.queueNames()).toEqual(['old']);

  const limits = ['--resource-timeout', 'AWS::DynamoDB::Table=2s', '--resource-warn-after', '1s', '--no-rollback'];
  const { problems, events } = await scene.deploy(undefined, { code: 1, flags: limits });
  expect(problems).toMatchObject([{ code: 'timed-out', summary: expect.stringContaining('the table to be active') }]);
  expect(events.filter(({ status }) => status === 'slow')).toHaveLength(1);
  expect(await scene.queueNames()).toEqual(['old']);

  finish();
  const { calls, stacks } = await scene.deploy();
  expect(operationsOf(calls)).toEqual(['DeleteQueue']);
  expect(stacks[0].settling).toEqual([]);
  expect((await sandbox.client(DynamoDB).listTables({})).TableNames).toHaveLength(1);
});

test.for([
  ['--concurrency', '3', 3],
  ['--stack-concurrency', '2', 4],
])('%s %s keeps at most %i of six creates, in three stacks, in flight', async ([flag, value, most]) => {
  const scene = await newScene(sandbox);
  scene.project.synthApp((app) => {
    for (const stack of ['A', 'B', 'C'].map((id) => new cdk.Stack(app, id))) ['X', 'Y'].map((id) => queue(stack, id));
  });
  let [inFlight, peak] = [0, 0];
  scene.on(
    (call) => resourceWrites([call]).length > 0,
    async (_, forward) => {
      peak = Math.max(peak, ++inFlight);
      // Long enough for any call that is not held back to arrive.
      while (peak < most) await sleep(10);
      await sleep(200);
      return forward().finally(() => inFlight--);
    },
  );
  await scene.deploy(undefined, { flags: [flag, value] });
  expect(peak).toBe(most);
  expect(await scene.queueNames()).toHaveLength(6);
});
