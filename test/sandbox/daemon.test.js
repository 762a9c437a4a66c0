import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { S3 } from '@aws-sdk/client-s3';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { sandboxStatus, startSandbox, stopSandbox } from '../../src/sandbox/index.ts';

const daemonArguments = ['--import', 'tsx', fileURLToPath(new URL('../../src/sandbox/daemon.ts', import.meta.url))];

let env;
let folder;
beforeEach(() => {
  env = { ...process.env, XDG_CACHE_HOME: mkdtempSync(join(tmpdir(), 'crowfly-daemon-')) };
  folder = join(env.XDG_CACHE_HOME, 'crowfly', 'sandbox');
});
afterEach(async () => {
  await stopSandbox({ env });
  rmSync(env.XDG_CACHE_HOME, { recursive: true, force: true, maxRetries: 3 });
});

const start = (variables) => startSandbox({ env: { ...env, ...variables }, daemonArguments });
const motoPid = () => Number(/is process (\d+)/.exec(readFileSync(join(folder, 'daemon.log'), 'utf8'))[1]);

function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // In a container without an init process, nothing reaps an orphan.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
const ended = (pid) => vi.waitFor(() => expect(isRunning(pid)).toBe(false), 30_000);

async function bystander() {
  const server = createServer((_request, response) => response.end('{}'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return server;
}

test('racing commands share one sandbox, and stopping it discards its contents', async () => {
  expect(await sandboxStatus({ env })).toBeUndefined();
  const server = await bystander();
  const port = String(server.address().port);
  await once(server.close(), 'close');

  const started = await Promise.all([1, 2, 3].map(() => start({ CROWFLY_SANDBOX_PORT: port })));
  const { endpoint, pid } = started[0];
  expect(endpoint).toBe(`http://127.0.0.1:${port}`);
  expect(started.map((one) => one.pid)).toEqual([pid, pid, pid]);
  expect(started.filter(({ reused }) => !reused)).toHaveLength(1);
  expect(await start()).toEqual({ endpoint, pid, reused: true, realistic: false });
  expect(await sandboxStatus({ env })).toEqual({
    endpoint,
    pid,
    startedAt: expect.stringMatching(/^\d{4}-.*Z$/),
    realistic: false,
  });
  await expect(start({ CROWFLY_SANDBOX_PORT: '1' })).rejects.toThrow(`already running at ${endpoint}`);
  await new S3({ endpoint }).createBucket({ Bucket: 'short-lived' });

  const moto = motoPid();
  expect(await stopSandbox({ env })).toBe(true);
  expect(isRunning(moto)).toBe(false);
  expect(await stopSandbox({ env })).toBe(false);

  expect(await start({ CROWFLY_SANDBOX_PORT: port })).toMatchObject({ endpoint, reused: false });
  expect((await new S3({ endpoint }).listBuckets({})).Buckets ?? []).toEqual([]);
  await ended(pid);
});

test.each(['daemon', 'moto'])('when the %s is killed, the other ends too', async (victim) => {
  const pids = { daemon: (await start()).pid, moto: motoPid() };
  process.kill(pids[victim], 'SIGKILL');
  await Promise.all(Object.values(pids).map(ended));
  expect(await sandboxStatus({ env })).toBeUndefined();
});

test('a record whose pid and port now belong to something else is no sandbox', async () => {
  const record = { id: 'old', pid: process.pid, controlPort: (await bystander()).address().port };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'daemon-7.json'), JSON.stringify(record));
  expect(await stopSandbox({ env })).toBe(false);
  writeFileSync(join(folder, 'daemon-8.json'), '{"id":');
  expect(await start()).toMatchObject({ reused: false });
});

test('a port that is taken is named, and nothing is left running', async () => {
  const { port } = (await bystander()).address();
  await expect(start({ CROWFLY_SANDBOX_PORT: String(port) })).rejects.toThrow(`cannot listen on port ${port}`);
  expect(await stopSandbox({ env })).toBe(false);
});

test.each(['http', '70000', '-1', '80.5'])('%s is not a port', async (text) => {
  await expect(start({ CROWFLY_SANDBOX_PORT: text })).rejects.toMatchObject({ code: 'sandbox-port' });
});

test('every racing command hears why the sandbox cannot start', async () => {
  const results = await Promise.allSettled([start({ PATH: '' }), start({ PATH: '' })]);
  expect(results.map(({ reason }) => reason?.code)).toEqual(['moto-missing', 'moto-missing']);
});

test('a daemon that crashes points to its log', async () => {
  const failure = await startSandbox({ env, daemonArguments: ['-e', 'throw new Error("broken")'] }).catch((e) => e);
  expect(failure.problems[0].next).toContain(join(folder, 'daemon.log'));
  expect(readFileSync(join(folder, 'daemon.log'), 'utf8')).toContain('broken');
});
