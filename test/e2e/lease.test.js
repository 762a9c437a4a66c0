import { S3 } from '@aws-sdk/client-s3';
import { expect, test, vi } from 'vitest';
import { callOf, isStateWrite, newScene, operationsOf, parameter, queue, reportOf } from '../engine/scene.js';
import { ACCOUNT } from '../support/aws.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();

const app = (stack) => parameter(stack, 'Address', queue(stack, 'Jobs', { queueName: 'jobs' }).attrArn);

test('a second run waits for the first, or gives up at --lock-timeout', async () => {
  const scene = await newScene(sandbox);
  scene.project.synth(app);
  const create = scene.hold(callOf('CreateQueue'));
  const first = scene.start('deploy');
  await create.arrived;

  const patient = scene.start('deploy');
  const hasty = await scene.destroy({ code: 1, flags: ['--lock-timeout', '1s'] });
  expect(hasty.problems).toMatchObject([{ code: 'locked', summary: expect.stringContaining(`${first.child.pid}`) }]);
  await vi.waitUntil(() => patient.text.stdout.includes('Waiting for a deploy'), { timeout: 30_000 });
  create.release();

  expect(reportOf(await first.done).statuses).toEqual({ App: 'deployed' });
  expect(reportOf(await patient.done).statuses).toEqual({ App: 'unchanged' });
  expect(operationsOf(sandbox.calls)).toEqual(['CreateQueue', 'PutParameter']);
});

test.for([
  ['takes the lease', isStateWrite],
  ['looks up its names', callOf('GetQueueUrl')],
])('a run that is overtaken before it %s plans again', async ([, matches]) => {
  const scene = await newScene(sandbox);
  scene.project.synth(app);
  const held = scene.hold(matches);
  const slow = scene.start('deploy');
  await held.arrived;
  await scene.deploy();
  held.release();

  const result = await slow.done;
  expect(result.stdout).toContain('planning again');
  expect(reportOf(result).statuses).toEqual({ App: 'unchanged' });
  expect(operationsOf(sandbox.calls)).toEqual(['CreateQueue', 'PutParameter']);
});

test('a run that force-unlock has displaced writes nothing more, and its work is not lost', async () => {
  const scene = await newScene(sandbox);
  scene.project.synth(app);
  const create = scene.hold(callOf('CreateQueue'));
  const displaced = scene.start('deploy');
  await create.arrived;
  await scene.project.run(['force-unlock', 'App']);
  const unlocked = await scene.project.state();
  expect(unlocked.lease).toBeUndefined();
  create.release();

  const result = await displaced.done;
  expect(result.code).toBe(2);
  expect(reportOf(result).problems).toMatchObject([{ code: 'lease-lost' }]);
  expect(operationsOf(result.calls)).toEqual(['CreateQueue']);
  expect(await scene.project.state()).toEqual(unlocked);
  expect(operationsOf((await scene.deploy()).calls)).toEqual(['PutParameter']);
});

test('a dead holder is replaced at once on its own machine, and elsewhere when its lease runs out', async () => {
  const scene = await newScene(sandbox);
  scene.project.synth(app);
  await scene.killed('deploy', 'after', callOf('CreateQueue'));
  const state = await scene.project.state();
  const storeWith = (lease) =>
    sandbox.client(S3).putObject({
      Bucket: `crowfly-state-${ACCOUNT}`,
      Key: 'crowfly/us-east-1/App.json',
      Body: JSON.stringify({ ...state, lease: { ...state.lease, expiresAt: Date.now() + 3_600_000, ...lease } }),
    });
  const flags = ['--lock-timeout', '1s'];
  const holder = { ...state.lease.holder, pidSpace: 'another machine' };

  await storeWith({ holder });
  expect((await scene.deploy(undefined, { code: 1, flags })).problems).toMatchObject([{ code: 'locked' }]);
  await storeWith({});
  expect((await scene.deploy(undefined, { flags })).statuses).toEqual({ App: 'deployed' });
  await storeWith({ holder, expiresAt: Date.now() });
  expect((await scene.destroy({ flags })).statuses).toEqual({ App: 'destroyed' });
});
