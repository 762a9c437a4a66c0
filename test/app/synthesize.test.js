import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { synthesize } from '../../src/app/synthesize.ts';
import { Cancelled } from '../../src/core/errors.ts';
import { directoryWith, problemFrom, projectWith, root } from './project.js';

function start(cwd, request) {
  const output = [];
  const result = synthesize({
    cwd,
    env: { ...process.env, CDK_VALIDATION: undefined },
    settings: { context: {} },
    defaults: async () => ({ region: 'eu-west-1', account: '111111111111' }),
    bundling: ['**'],
    validation: false,
    onOutput: (stream, line) => output.push(`${stream}: ${line}`),
    ...request,
  });
  return { result, output };
}

/** The least that counts as an app, for tests that are not about aws-cdk-lib. */
const WRITE_ASSEMBLY = `require('fs').writeFileSync(process.env.CDK_OUTDIR + '/manifest.json', '{"version":"1.0.0"}');`;
const locksIn = (cwd) => readdirSync(join(cwd, 'cdk.out')).filter((name) => name.endsWith('.lock'));

test('gives a real app its environment and context, however large', async () => {
  const cwd = projectWith({
    'bin/my app.js': `
      const cdk = require('aws-cdk-lib/core');
      const app = new cdk.App();
      const { CDK_DEFAULT_ACCOUNT: account, CDK_DEFAULT_REGION: region } = process.env;
      new cdk.CfnResource(new cdk.Stack(app, 'Shop', { env: { account, region } }), 'Jobs', { type: 'AWS::SQS::Queue' });
      const seen = { context: app.node.getAllContext(), env: process.env, args: process.argv.slice(2) };
      require('fs').writeFileSync('seen.json', JSON.stringify(seen));
      console.log('bundling');
      console.error('careful');`,
  });
  const large = 'é'.repeat(100_000);
  const { result, output } = start(cwd, {
    settings: { app: 'overridden', output: 'out', versionReporting: false, context: { stage: 'dev', large, n: 1 } },
    app: 'bin/my app.js "two words"',
    context: { stage: '$(prod)' },
    bundling: [],
    staging: false,
  });
  const assembly = await result;
  const seen = JSON.parse(readFileSync(join(cwd, 'seen.json')));

  expect(assembly).toMatchObject({
    directory: join(cwd, 'out'),
    stacks: [{ path: 'Shop', account: '111111111111', region: 'eu-west-1' }],
  });
  expect(assembly.stacks[0].template.Resources).toEqual({
    Jobs: { Type: 'AWS::SQS::Queue', Metadata: { 'aws:cdk:path': 'Shop/Jobs' } },
  });
  expect(seen.args).toEqual(['two words']);
  expect(seen.context).toMatchObject({
    stage: '$(prod)',
    n: 1,
    large,
    'aws:cdk:bundling-stacks': [],
    'aws:cdk:disable-asset-staging': true,
  });
  expect(seen.env).toMatchObject({ CDK_VALIDATION: 'false', CONTEXT_OVERFLOW_LOCATION_ENV: expect.any(String) });
  expect(existsSync(seen.env.CONTEXT_OVERFLOW_LOCATION_ENV)).toBe(false);
  expect(new Set(output)).toEqual(new Set(['stderr: careful', 'stdout: bundling']));
});

test('builds first, and reads a directory without asking who the caller is', async () => {
  const cwd = directoryWith({ 'made/manifest.json': { version: '1.0.0' } });
  const defaults = () => Promise.reject(new Error('asked'));
  const assembly = await start(cwd, { build: 'mv made "ready one"', app: 'ready one', defaults }).result;
  expect(assembly.directory).toBe(join(cwd, 'ready one'));
});

test.each([
  [{}, 'no-app', 'no CDK app is configured'],
  [{ app: 'no-such-program-here' }, 'app-not-started', 'the app could not be started'],
  [{ app: 'exit 3' }, 'app-failed', 'the app exited with code 3'],
  [{ app: 'kill -9 $$' }, 'app-failed', 'the app was ended by SIGKILL'],
  [{ app: 'node gone.js' }, 'app-failed', expect.stringMatching(/^the app failed: Cannot find module .*gone\.js/)],
  [{ app: 'true', build: 'exit 2' }, 'build-failed', 'the build command exited with code 2'],
  [{ app: 'true' }, 'no-assembly', 'the app ended without writing a cloud assembly'],
  [{ app: 'true', output: 'cdk.out/manifest.json' }, 'output-not-writable', expect.any(String)],
  [{ app: 'true', context: { 'aws:cdk:x': '1' } }, 'reserved-context-key', expect.stringContaining('aws:cdk:x')],
])('refuses %j, though an earlier run left an assembly', async (request, code, summary) => {
  const cwd = directoryWith({ 'cdk.out/manifest.json': { version: '1.0.0' } });
  expect(await problemFrom(start(cwd, request).result)).toMatchObject({ code, summary, next: expect.any(String) });
});

test('forgets the validation report of an earlier run, and keeps other files', async () => {
  const pluginReports = [{ pluginName: 'Guard', conclusion: 'failure', violations: [] }];
  const cwd = directoryWith({
    'app.js': WRITE_ASSEMBLY,
    'cdk.out/validation-report.json': { pluginReports },
    'cdk.out/asset.1': '',
  });
  expect((await start(cwd, { app: 'app.js' }).result).validationFailures).toEqual([]);
  expect(readdirSync(join(cwd, 'cdk.out')).toSorted()).toEqual(['asset.1', 'crowfly-shortcuts.json', 'manifest.json']);
});

describe('an app that throws', () => {
  test.each([
    ['app.js', 'app.js'],
    ['app.ts', 'node_modules/.bin/tsx app.ts'],
  ])('is reported by message, construct and line in %s', async (file, app) => {
    const cwd = projectWith({
      [file]: `const { App, Stack, Stage } = require('aws-cdk-lib/core');
        const { Queue } = require('aws-cdk-lib/aws-sqs');
        console.error('starting');
        new Queue(new Stack(new Stage(new App(), 'Prod'), 'Shop'), 'Jobs', { fifo: true, queueName: 'jobs' });`,
    });
    const { result, output } = start(cwd, { app });
    expect(await problemFrom(result)).toMatchObject({
      summary: "the app failed: FIFO queue names must end in '.fifo'",
      at: `Prod/Shop/Jobs (${file}:4)`,
      detail: undefined,
    });
    expect(output).toEqual(['stderr: starting']);
  });

  test.each([
    ['app.js', `\nthrow new Error('one\\ntwo', { cause: new Error('inner') });`, 'one', 'two\nCaused by Error: inner'],
    ['app.js', `\nthrow 'text';`, 'text', undefined],
    ['app.js', `\nconst = ;`, "SyntaxError: Unexpected token '='", undefined],
    ['app.js', `\nrequire('absent');`, "Cannot find module 'absent'", expect.stringContaining('Require stack')],
    ['app.mjs', `await 0;\nthrow new TypeError('late');`, 'TypeError: late', undefined],
  ])('is understood in %s: %j', async (file, source, headline, detail) => {
    const { result, output } = start(directoryWith({ [file]: source }), {
      app: file,
      env: { ...process.env, NO_COLOR: undefined, FORCE_COLOR: '1' },
    });
    expect(await problemFrom(result)).toMatchObject({
      summary: `the app failed: ${headline}`,
      at: `${file}:2`,
      detail,
    });
    expect(output.filter((line) => line !== 'stderr: ')).toEqual([]);
  });

  test('is understood when it prints the error itself', async () => {
    const cwd = directoryWith({ 'app.js': `console.error(new Error('caught')); process.exitCode = 1;` });
    const { result, output } = start(cwd, { app: 'app.js' });
    expect(await problemFrom(result)).toMatchObject({ summary: 'the app failed: caught', at: 'app.js:1' });
    expect(output).toEqual(['stderr: Error: caught']);
  });

  test("is understood from Python's traceback", async () => {
    const traceback = [
      'Traceback (most recent call last):',
      '  File "app.py", line 9, in <module>',
      '    Shop(app)',
      '  File "shop.py", line 4, in __init__',
      '    Queue(self)',
      '    ^^^^^^^^^^^',
      '  File "/venv/site-packages/jsii/_runtime.py", line 118, in __call__',
      '    inst = create()',
      'RuntimeError: no name',
    ];
    const { result, output } = start(directoryWith({ log: traceback.join('\n') }), { app: 'cat log >&2; exit 1' });
    expect(await problemFrom(result)).toMatchObject({ summary: expect.stringContaining('no name'), at: 'shop.py:4' });
    expect(output).toEqual(['stderr: RuntimeError: no name']);
  });

  test('shows its trace when debugging', async () => {
    const { result, output } = start(directoryWith({ 'app.js': `throw Error('x')` }), { app: 'app.js', debug: true });
    expect((await problemFrom(result)).at).toBe('app.js:1');
    expect(output).toContainEqual(expect.stringMatching(/^stderr: +at .*app\.js:1/));
  });
});

test('keeps output that only resembles a crash, and the message of one that the app survives', async () => {
  const lines = ['/src/a.ts:12', '/src/b.ts:7', 'unused', '  at 10:30:15', 'done', '/src/c.ts:1'];
  const cwd = directoryWith({ log: lines.join('\n'), 'child.js': `throw Error('optional')`, 'app.js': WRITE_ASSEMBLY });
  const { result, output } = start(cwd, { app: 'cat log; node child.js; node app.js' });
  await result;
  expect(output.filter((line) => line.startsWith('stdout'))).toEqual(lines.map((line) => `stdout: ${line}`));
  expect(output.filter((line) => line.startsWith('stderr'))).toEqual(['stderr: optional']);
});

test('goes on streaming after an error that the app logs, and blames the one that ends it', async () => {
  const cwd = directoryWith({
    'optional.js': 'const = ;',
    'app.js': `try { require('./optional.js'); } catch (error) { console.error(error); }
      console.error('carrying on');
      console.error(new Error('fatal'));
      process.exitCode = 1;`,
  });
  const { result, output } = start(cwd, { app: 'app.js' });
  expect(await problemFrom(result)).toMatchObject({ summary: 'the app failed: fatal', at: 'app.js:3' });
  expect(output).toEqual(expect.arrayContaining(['stderr: carrying on', "stderr: SyntaxError: Unexpected token '='"]));
});

test('does not wait for a daemon that the app leaves behind', async () => {
  const { result, output } = start(directoryWith({ 'app.js': WRITE_ASSEMBLY }), {
    app: 'sleep 600 & echo $!; node app.js',
  });
  await result;
  expect(process.kill(Number(output[0].slice('stdout: '.length)))).toBe(true);
});

describe('while an app runs', () => {
  const STUBBORN_APP = `
    process.on('SIGTERM', () => {});
    const server = require('net').createServer().listen(0, '127.0.0.1', () => console.log(server.address().port));`;

  test('its output streams, its directory is locked, and an abort ends it', async () => {
    const cwd = directoryWith({ 'stubborn.js': STUBBORN_APP, 'app.js': WRITE_ASSEMBLY });
    const controller = new AbortController();
    const { result, output } = start(cwd, { app: 'node stubborn.js; true', signal: controller.signal });
    const reason = new Cancelled('interrupted');
    try {
      await vi.waitUntil(() => output.length > 0, { timeout: 60_000 });
      expect((await problemFrom(start(cwd, { app: 'app.js' }).result)).code).toBe('output-locked');
    } finally {
      controller.abort(reason);
    }
    await expect(result).rejects.toBe(reason);
    await expect(fetch(`http://127.0.0.1:${output[0].slice('stdout: '.length)}`)).rejects.toThrow('fetch failed');
    expect(locksIn(cwd)).toEqual([]);
  });

  async function leaveLockIn(cwd) {
    const script = `import { lockOutput } from './src/app/output-lock.ts'; lockOutput(process.argv[1]);`;
    const args = ['--import', 'tsx', '--input-type=module', '-e', script, join(cwd, 'cdk.out')];
    await once(spawn(process.execPath, args, { cwd: root }), 'exit');
    expect(locksIn(cwd)).toHaveLength(1);
    return join(cwd, 'cdk.out', locksIn(cwd)[0]);
  }

  test("a dead holder's lock does not block", async () => {
    const cwd = directoryWith({ 'app.js': WRITE_ASSEMBLY });
    await leaveLockIn(cwd);
    await start(cwd, { app: 'app.js' }).result;
    expect(locksIn(cwd)).toEqual([]);
  });

  test.runIf(process.platform === 'linux')('nor does it when its process id is in use again', async () => {
    const cwd = directoryWith({ 'app.js': WRITE_ASSEMBLY });
    const lock = await leaveLockIn(cwd);
    renameSync(lock, lock.replace(/\.crowfly-\d+/, `.crowfly-${process.pid}`));
    await start(cwd, { app: 'app.js' }).result;
    expect(locksIn(cwd)).toEqual([]);
  });
});
