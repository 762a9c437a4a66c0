import { expect, test } from 'vitest';
import { callOf, newScene, parameter, table } from '../engine/scene.js';
import { answer, outputOf, useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();

test.each([
  { flags: [], slowLooks: Infinity, status: 'CREATING' },
  { flags: ['--wait-for-ready'], slowLooks: 1, status: 'ACTIVE' },
])("with $flags, what reads a table's name is made while that is $status", async ({ flags, slowLooks, status }) => {
  const scene = await newScene(sandbox);
  let [looks, shown, atWrite] = [0, 'CREATING'];
  // The table is being created for so many looks, or until the parameter is written.
  scene.on(callOf('CreateTable'), async (call, forward) => {
    const { TableDescription } = outputOf(call, await forward());
    return answer(call, { TableDescription: { ...TableDescription, TableStatus: shown } });
  });
  scene.on(callOf('DescribeTable'), async (call, forward) => {
    const reply = await forward();
    if (reply.status !== 200) return reply;
    if (atWrite || looks++ >= slowLooks) shown = 'ACTIVE';
    return answer(call, { Table: { ...outputOf(call, reply).Table, TableStatus: shown } });
  });
  scene.on(callOf('PutParameter'), (_, forward) => {
    atWrite = shown;
    return forward();
  });

  const app = (stack) => parameter(stack, 'Name', table(stack, 'Table', { tableName: 'orders' }).tableName);
  await scene.deploy(app, { flags });
  expect(atWrite).toBe(status);
  expect(await scene.parameters()).toEqual({ '/Name': 'orders' });
});
