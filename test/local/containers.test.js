// What takes time, on a clock that runs fifty times as fast.
import { expect, test, vi } from 'vitest';
import { systemClock } from '../../src/core/clock.ts';
import { runService } from '../../src/local/containers/run-service.ts';
import { runTask } from '../../src/local/containers/run-task.ts';
import { Docker } from '../../src/local/docker.ts';
import { newEngine } from '../support/engine.js';

const container = (name, environment, more) => ({
  name,
  image: { kind: 'registry', uri: 'app' },
  essential: name === 'app',
  environment,
  secrets: {},
  stopTimeout: 1000,
  ...Object.fromEntries(['entryPoint', 'command', 'ports', 'mounts', 'volumesFrom', 'dependsOn'].map((k) => [k, []])),
  ...more,
});
const taskOf = (...containers) => ({ path: 'App/Task', containers });
const healthCheck = { command: ['probe'], interval: 1000, timeout: 30_000, retries: 2, startPeriod: 0 };

function scene(...switches) {
  const engine = newEngine(...switches);
  const said = [];
  let now = 0;
  const clock = {
    now: () => now,
    sleep: (ms, signal) => systemClock.sleep(ms / 50, signal).then(() => void (now += ms)),
  };
  const docker = new Docker({ PATH: process.env.PATH, ...engine.env });
  const stop = new AbortController();
  const runner = { docker, clock, hostNetwork: false, emit: ({ message }) => said.push(message) };
  return { engine, said, runner, stop, signal: stop.signal };
}

test.each([
  ['COMPLETE', { EXITS: '3' }, {}, 0, 'exited with code 0'],
  ['SUCCESS', { EXITS: '3' }, {}, 3, 'exited with code 3, and had to succeed'],
  ['SUCCESS', {}, { startTimeout: 2000 }, 1, 'did not reach SUCCESS within its start timeout of 2 s'],
  ['HEALTHY', { SICK: '99' }, { healthCheck }, 1, 'did not become healthy'],
  ['START', {}, {}, 0, 'exited with code 0'],
])('waiting for %s of a container with %j', async (condition, variables, more, exitCode, reason) => {
  const { engine, runner, signal } = scene();
  const app = container('app', { EXITS: '0' }, { dependsOn: [{ container: 'first', condition }] });
  const end = await runTask(runner, taskOf(container('first', variables, more), app), { signal });
  expect(end).toEqual({ container: exitCode === 0 ? 'app' : 'first', exitCode, reason });
  expect(engine.story('run')).toEqual(['run network', 'run first', ...(exitCode === 0 ? ['run app'] : [])]);
  expect(engine.left()).toEqual([]);
});

test.each([
  [{ EXITS: '2' }, {}, 'exited with code 2'],
  [{ SICK: '99' }, { healthCheck }, 'failed its health check'],
])('a replica with %j starts again, later each time', async (variables, more, reason) => {
  const { engine, said, runner, stop, signal } = scene();
  const ended = runService(runner, { task: taskOf(container('app', variables, more)), replicas: 1 }, signal);
  const restarts = () => said.filter((line) => line.includes('again')).slice(0, 3);
  await vi.waitUntil(() => restarts().length === 3, { timeout: 30_000 });
  stop.abort(new Error('enough'));
  await expect(ended).rejects.toThrow('enough');
  expect(restarts()).toEqual([1, 2, 4].map((s) => `task-1 stopped: app ${reason}. It starts again in ${s} s.`));
  expect(engine.left()).toEqual([]);
});

test('a migration that outlasts its timeout is stopped, and no replica starts', async () => {
  const { engine, runner, signal } = scene();
  const migration = { task: taskOf(container('migrate', {}, { essential: true })), when: 'before', timeout: 5000 };
  const service = { task: taskOf(container('app', {})), replicas: 1, migration };
  await expect(runService(runner, service, signal)).rejects.toThrow('the migration did not finish within 5 s');
  expect(engine.story('run')).not.toContain('run app');
  expect(engine.left()).toEqual([]);
});

test('a port that is taken ends every replica', async () => {
  const { engine, runner, signal } = scene('taken-80');
  const task = taskOf(container('app', {}, { ports: [{ container: 80, host: 80, protocol: 'tcp' }] }));
  await expect(runService(runner, { task, replicas: 2 }, signal)).rejects.toMatchObject({
    problems: [{ code: 'task-network', detail: 'port is already allocated' }],
  });
  expect(engine.left()).toEqual([]);
});
