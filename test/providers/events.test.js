import { EventBridge } from '@aws-sdk/client-eventbridge';
import { expect, test } from 'vitest';
import { ACCOUNT, uniqueName } from '../support/aws.js';
import { answer } from '../support/sandbox.js';
import { useSubjects } from './subject.js';

const { sandbox, subject, staging, callsOf } = useSubjects();
const rules = () => subject('AWS::Events::Rule');
const queue = (Id) => ({ Id, Arn: `arn:aws:sqs:us-east-1:${ACCOUNT}:${Id}` });
const sendingTo = (...ids) => ({ EventPattern: { source: ['app'] }, Targets: ids.map(queue) });

test('a rule takes one call, and its targets another', async () => {
  const life = await rules();
  expect(await callsOf(() => life.make(sendingTo('a', 'b')))).toEqual(['PutRule', 'PutTargets']);
});

test('a target stays until its successor is there', async () => {
  const life = await rules();
  const rule = await life.make(sendingTo('a'));
  expect(await callsOf(() => life.update(rule, sendingTo('b')))).toEqual(['PutTargets', 'RemoveTargets']);
});

test.each([
  ['PutTargets', 'add target b'],
  ['RemoveTargets', 'remove target a'],
])('a failed entry of %s is a failure', async (operation, what) => {
  const life = await rules();
  const rule = await life.make(sendingTo('a'));
  const FailedEntries = [{ TargetId: what.at(-1), ErrorCode: 'InternalException', ErrorMessage: 'try later' }];
  staging(operation, [(call) => answer(call, { FailedEntryCount: 1, FailedEntries })]);
  await expect(life.update(rule, sendingTo('b'))).rejects.toMatchObject({
    problems: [{ summary: `EventBridge could not ${what}`, detail: 'InternalException: try later' }],
  });
});

test('rules of one name on two buses are two rules', async () => {
  const life = await rules();
  const [Name, bus] = [uniqueName('rule'), uniqueName('bus')];
  const client = sandbox.client(EventBridge);
  await client.createEventBus({ Name: bus });
  const onDefault = await life.make({ ...sendingTo('a'), Name });
  expect(await life.find(life.intend({ ...sendingTo('b'), Name, EventBusName: bus }))).toBeUndefined();
  const onCustom = await life.make({ ...sendingTo('b'), Name, EventBusName: bus });
  expect([onDefault.ref, onCustom.ref]).toEqual([Name, `${bus}|${Name}`]);
  await life.delete(onCustom);
  expect((await client.listTargetsByRule({ Rule: Name })).Targets).toEqual([queue('a')]);
});

test('a rule is deleted even with a target that someone else added', async () => {
  const life = await rules();
  const rule = await life.make(sendingTo('a'));
  const client = sandbox.client(EventBridge);
  await client.putTargets({ Rule: rule.ref, Targets: [queue('theirs')] });
  await life.delete(rule);
  await expect(client.describeRule({ Name: rule.ref })).rejects.toThrow('does not exist');
});
