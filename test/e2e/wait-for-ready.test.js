import { expect, test } from 'vitest';
import { callOf, newScene, parameter, table } from '../engine/scene.js';
import { outputOf, useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();

test.each([
  { flags: [], status: 'CREATING' },
  { flags: ['--wait-for-ready'], status: 'ACTIVE' },
])('with $flags, what reads the name of a table is made while that is $status', async ({ flags, status }) => {
  const scene = await newScene(sandbox);
  let [latest, atWrite] = ['CREATING'];
  sandbox.realistic(0.1);
  scene.on(callOf('DescribeTable'), async (call, forward) => {
    const reply = await forward();
    if (reply.status === 200) latest = outputOf(call, reply).Table.TableStatus;
    return reply;
  });
  scene.on(callOf('PutParameter'), (_, forward) => {
    atWrite = latest;
    return forward();
  });
  await scene.deploy((stack) => parameter(stack, 'Name', table(stack, 'Table', { tableName: 'orders' }).tableName), {
    flags,
  });
  expect(atWrite).toBe(status);
  expect(await scene.parameters()).toEqual({ '/Name': 'orders' });
});
