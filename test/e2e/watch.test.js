import { mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { Lambda } from '@aws-sdk/client-lambda';
import { expect, test } from 'vitest';
import { resourceWrites } from '../support/project.js';
import { refuse, useSandbox } from '../support/sandbox.js';
import { appWith, handler, until, watchedProject } from '../support/watch.js';

const sandbox = useSandbox();

async function reply(FunctionName) {
  const { Payload } = await sandbox.client(Lambda).invoke({ FunctionName });
  return JSON.parse(Buffer.from(Payload).toString());
}
const summary = (rounds) => rounds.map(({ cause, outcome, problems }) => [cause, problems[0]?.code ?? outcome.status]);
const readsState = ({ operation, input }) => operation === 'GetObject' && input.Bucket.startsWith('crowfly-state');

test('a saved handler goes live without the app or a read of state, exactly as a deploy would leave it', async () => {
  const project = await watchedProject(sandbox, {
    'cdk.json': JSON.stringify({ app: 'node app.js' }),
    'app.js': appWith(`fn('api', 'api', { exclude: ['*.md'], ignoreMode: cdk.IgnoreMode.GIT },
      { logGroup: new cdk.aws_logs.LogGroup(stack, 'Logs', { logGroupName: 'custom' }) });`),
    'api/index.js': handler('one'),
    'api/notes.md': 'left out',
  });
  symlinkSync('index.js', join(project.directory, 'api/link.js'));
  const TMPDIR = join(project.directory, '.tmp');
  mkdirSync(TMPDIR);
  const watch = project.watch(['watch', '--yes'], { TMPDIR });
  expect(summary(await watch.settled())).toEqual([['start', 'succeeded']]);
  expect((await project.state()).lease.operation).toBe('watch');

  // Two more saves arrive while the first is being deployed.
  const from = sandbox.calls.length;
  const runsAtUpdate = [];
  sandbox.intercept(async (call, forward) => {
    if (call.operation === 'UpdateFunctionCode' && runsAtUpdate.push(project.appRuns()) === 1) {
      project.write('api/index.js', handler('three'));
      project.write('api/more.js', '');
    }
    return forward();
  });
  renameSync(project.write('api/index.js.draft', handler('two')), join(project.directory, 'api/index.js'));
  expect(summary(await watch.settled())).toEqual([
    ['asset-edit', 'succeeded'],
    ['asset-edit', 'succeeded'],
  ]);
  expect(runsAtUpdate[0]).toBe(1);
  expect(sandbox.calls.slice(from).filter(readsState)).toEqual([]);
  expect(await reply('api')).toBe('three');
  expect(readdirSync(TMPDIR, { recursive: true }).filter((file) => file.endsWith('index.js'))).toEqual([]);

  // All that follows the update is refused, so the round ends part way. Saving the same text tries again.
  sandbox.realistic(0.05);
  let updated = false;
  const allow = sandbox.intercept((call, forward) => {
    if (updated && call.operation.includes('Function')) return refuse(call, { code: 'InvalidParameterValueException' });
    updated ||= call.operation === 'UpdateFunctionCode';
    return forward();
  });
  project.write('api/index.js', handler('four'));
  expect((await watch.settled()).map(({ outcome }) => outcome.status)).toEqual(['partial']);
  allow();
  project.write('api/index.js', handler('four'));
  expect(summary(await watch.settled())).toEqual([['asset-edit', 'succeeded']]);
  expect(await reply('api')).toBe('four');

  const logs = sandbox.client(CloudWatchLogs);
  const stream = { logGroupName: 'custom', logStreamName: 'stream' };
  await logs.createLogStream(stream);
  const shown = () => watch.events('log').filter(({ message }) => message.startsWith('line'));
  for (const message of ['line 1', 'line 2']) {
    await logs.putLogEvents({ ...stream, logEvents: [{ timestamp: Date.now(), message }] });
    await until(() => expect(shown().at(-1)).toMatchObject({ message, source: 'App/api/Resource' }));
  }
  expect(shown()).toHaveLength(2);

  expect((await watch.stop()).code).toBe(0);
  expect((await project.state()).lease).toBeUndefined();
  const { calls, output } = await project.run(['deploy', '--no-validation']);
  expect(output).toContain('No changes');
  expect(calls.filter(({ writes }) => writes)).toEqual([]);
}, 180_000);

test('it outlives a broken app and a lost lock, follows cdk.json, and loses no data', async () => {
  const table = (key) => `new cdk.aws_dynamodb.Table(stack, 'Table', {
    partitionKey: { name: '${key}', type: 'S' }, removalPolicy: cdk.RemovalPolicy.DESTROY });`;
  const output = `new cdk.CfnOutput(stack, 'Mood', { value: stack.node.getContext('mood') });`;
  const settings = (mood) => JSON.stringify({ app: 'node app.js', context: { mood }, watch: { exclude: 'cdk*.json' } });
  const project = await watchedProject(sandbox, { 'cdk.json': settings('calm'), 'app.js': 'throw new Error("oops")' });
  const watch = project.watch(['deploy', '--watch', '--hotswap', '--yes', '--no-logs', '-O', 'out.json']);
  const afterSaving = async (path, content) => (project.write(path, content), summary(await watch.settled()));
  const mood = () => JSON.parse(readFileSync(join(project.directory, 'out.json'), 'utf8')).App.Mood;
  expect(summary(await watch.settled())).toEqual([['start', 'app-failed']]);
  expect(await afterSaving('app.js', appWith(table('id') + output))).toEqual([['edit', 'succeeded']]);
  expect(mood()).toBe('calm');

  await project.run(['force-unlock', 'App'], { cwd: join(project.directory, '.cache') });
  expect(await afterSaving('cdk.json', settings('glad'))).toEqual([['edit', 'succeeded']]);
  expect(mood()).toBe('glad');

  const from = sandbox.calls.length;
  expect(await afterSaving('app.js', appWith(table('other') + output))).toEqual([['edit', 'data-loss']]);
  expect(await afterSaving('app.js', appWith(output))).toEqual([['edit', 'data-loss']]);
  expect(resourceWrites(sandbox.calls.slice(from))).toEqual([]);
  expect((await sandbox.client(DynamoDB).listTables({})).TableNames).toHaveLength(1);
  expect((await watch.stop()).code).toBe(0);
}, 180_000);

test('the app runs where an asset is more than an asset, and corrects what could not be seen', async () => {
  const project = await watchedProject(sandbox, {
    'cdk.json': JSON.stringify({ app: 'node app.js' }),
    'app.js': appWith(`
      fn('read', 'read', {}, { description: fs.readFileSync('read/about.txt', 'utf8') });
      new lambda.Function(new cdk.Stack(stack.node.root, 'Versions'), 'versioned', {
        runtime: lambda.Runtime.NODEJS_22_X, handler: 'index.handler', code: lambda.Code.fromAsset('versioned'),
      }).currentVersion;
      const tryBundle = (out) => (fs.writeFileSync(out + '/index.js', fs.readFileSync('built/index.js', 'utf8').replace('raw', 'built')), true);
      fn('built', 'built', { bundling: { image: cdk.DockerImage.fromRegistry('unused'), local: { tryBundle } } });
      fn('pinned', 'pinned', { assetHash: 'v1' });
      fn('twin1', 'twin1');
      fn('twin2', 'twin2');
      fn('unseen', 'unseen', {}, { description: String(fs.statSync('unseen/index.js').size) });`),
    'read/index.js': handler('read'),
    'read/about.txt': 'old',
    'versioned/index.js': handler('first version'),
    'built/index.js': handler('raw one'),
    'pinned/index.js': handler('pinned'),
    'twin1/index.js': handler('twin'),
    'twin2/index.js': handler('twin'),
    'unseen/index.js': handler('short'),
  });
  const watch = project.watch(['watch', '--all', '--yes', '--no-logs', '--hold-lock', '1s']);
  const afterSaving = async (path, content) => (project.write(path, content), summary(await watch.settled()));
  const description = async (FunctionName) =>
    (await sandbox.client(Lambda).getFunctionConfiguration({ FunctionName })).Description;
  await watch.settled();
  await until(async () => expect((await project.state()).lease).toBeUndefined());

  expect(await afterSaving('twin1/index.js', handler('first'))).toEqual([['edit', 'succeeded']]);
  expect([await reply('twin1'), await reply('twin2')]).toEqual(['first', 'twin']);
  expect(await afterSaving('versioned/index.js', handler('second version'))).toEqual([['edit', 'succeeded']]);
  expect(await afterSaving('built/index.js', handler('raw two'))).toEqual([['edit', 'succeeded']]);
  expect(await afterSaving('pinned/index.js', handler('same hash'))).toEqual([['edit', 'succeeded']]);
  expect([await reply('built'), await reply('pinned')]).toEqual(['built two', 'pinned']);
  expect(await afterSaving('read/about.txt', 'new')).toEqual([['edit', 'succeeded']]);
  expect(await description('read')).toBe('new');
  expect(await afterSaving('unseen/index.js', handler('much longer'))).toEqual([
    ['asset-edit', 'succeeded'],
    ['correction', 'succeeded'],
  ]);
  expect(await description('unseen')).toBe(String(handler('much longer').length));
  await watch.stop();
}, 180_000);
