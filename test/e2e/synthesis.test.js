import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { SQS } from '@aws-sdk/client-sqs';
import { expect, test, vi } from 'vitest';
import { ACCOUNT } from '../support/aws.js';
import { cdk, newProject, resourceWrites } from '../support/project.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();

/** `run` adds `runs` to its result: what the app noted, each time that it ran. */
async function projectWith(body, context = {}) {
  const project = await newProject(sandbox);
  symlinkSync(resolve('node_modules'), join(project.directory, 'node_modules'));
  project.write('cdk.json', JSON.stringify({ app: 'node app.cjs', context, versionReporting: false }));
  project.write(
    'app.cjs',
    `const cdk = require('aws-cdk-lib/core');
     const { Asset } = require('aws-cdk-lib/aws-s3-assets');
     const fs = require('fs');
     const app = new cdk.App();
     const note = { validating: process.env.CDK_VALIDATION !== 'false', cache: process.env.NODE_COMPILE_CACHE };
     process.on('exit', () => fs.appendFileSync('runs', JSON.stringify(note) + '\\n'));
     ${body}`,
  );
  async function run(args, { env, code } = {}) {
    const log = project.write('runs', '');
    const result = await project.run(args, { code, env: { CDK_VALIDATION: undefined, ...env } });
    const lines = readFileSync(log, 'utf8').split('\n').filter(Boolean);
    return { ...result, runs: lines.map((line) => JSON.parse(line)) };
  }
  return { ...project, run };
}

test('the validation gate holds, and costs nothing while only assets change', { timeout: 180_000 }, async () => {
  const project = await projectWith(
    `const stack = new cdk.Stack(app, 'App');
     const properties = { QueueName: 'jobs', DelaySeconds: Number(process.env.DELAY) };
     new cdk.CfnResource(stack, 'Jobs', { type: 'AWS::SQS::Queue', properties });
     new cdk.CfnOutput(stack, 'Key', { value: new Asset(stack, 'Data', { path: 'data.txt' }).s3ObjectKey });
     cdk.Validations.of(app).addPlugins({ name: 'Own', validate: () => ({ success: (note.own = true), violations: [] }) });`,
    { '@aws-cdk/core:validateAgainstDefaultRules': true },
  );
  const deploy = (DELAY, { flags = [], code } = {}) => project.run(['deploy', ...flags], { env: { DELAY }, code });
  const validating = ({ runs }) => runs.map((each) => each.validating);

  project.write('data.txt', 'one');
  expect(validating(await deploy('1'))).toEqual([true]);

  project.write('data.txt', 'two');
  const assetOnly = await deploy('1');
  expect(assetOnly.runs).toMatchObject([{ validating: false, own: true }]);
  expect(assetOnly.output).not.toContain('Validating');

  const changed = await deploy('2');
  expect(validating(changed)).toEqual([false]);
  expect(changed.output).toContain('Validating the changed templates');

  for (const expected of [[false, true], [true]]) {
    const refused = await deploy('5000', { code: 1 });
    expect(refused.output).toContain('5000 is greater than the maximum of 900');
    expect(validating(refused)).toEqual(expected);
    expect(resourceWrites(refused.calls)).toEqual([]);
  }
  expect(validating(await deploy('5000', { flags: ['--no-validation', '--dry-run'] }))).toEqual([false]);

  expect(validating(await project.run(['diff'], { env: { DELAY: '5000' } }))).toEqual([false]);
  const leftOver = await deploy('5000', { flags: ['--app', 'cdk.out'], code: 1 });
  expect(leftOver.output).toContain('made without the validation that the app requires');

  const sqs = sandbox.client(SQS);
  const { QueueUrl } = await sqs.getQueueUrl({ QueueName: 'jobs' });
  const { Attributes } = await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ['DelaySeconds'] });
  expect(Attributes.DelaySeconds).toBe('2');
});

test('synth, --validation and --strict ask for validation where it is no gate', async () => {
  const project = await newProject(sandbox);
  const assembly = project.synth((stack) => new cdk.aws_sqs.Queue(stack, 'Jobs'));
  project.write(
    'app.cjs',
    `require('fs').cpSync(${JSON.stringify(assembly)}, process.env.CDK_OUTDIR, { recursive: true });
     console.error('validation:', process.env.CDK_VALIDATION);`,
  );
  for (const [line, CDK_VALIDATION] of [['synth'], ['diff --strict'], ['diff --validation', 'false']]) {
    const { output } = await project.run([...line.split(' '), '--app', 'node app.cjs'], { env: { CDK_VALIDATION } });
    expect(output, line).toContain('validation: true');
  }
});

test('only the selected stacks are bundled, and a new dependency is never left out', { timeout: 120_000 }, async () => {
  const project = await projectWith(`
    note.bundled = [];
    const [web, data] = ['Web', 'Data', 'Other'].map((name) => {
      const stack = new cdk.Stack(app, name);
      const tryBundle = (out) => (fs.writeFileSync(out + '/built.txt', 'built ' + name), note.bundled.push(name) > 0);
      const bundling = { image: cdk.DockerImage.fromRegistry('unused'), local: { tryBundle }, outputType: 'single-file' };
      const asset = new Asset(stack, 'Code', { path: 'source', extraHash: name, bundling });
      new cdk.CfnOutput(stack, 'Url', { value: asset.s3ObjectUrl });
      new cdk.CfnResource(stack, 'Jobs', { type: 'AWS::SQS::Queue' });
      return stack;
    });
    if (process.env.LINKED) web.addDependency(data);`);
  project.write('source/main.txt', 'raw');
  const bundled = ({ runs }) => runs.map((each) => each.bundled);

  const listed = await project.run(['list']);
  expect(listed.runs).toEqual([{ validating: false, bundled: [], cache: expect.stringContaining(project.directory) }]);
  const refused = await project.run(['deploy', 'Web', '--app', 'cdk.out'], { code: 1 });
  expect(refused.output).toContain('without bundling the assets of Web');

  const env = { LINKED: 'yes', NODE_COMPILE_CACHE: join(project.directory, 'mine') };
  const linked = await project.run(['deploy', 'W*'], { env });
  expect(bundled(linked)).toEqual([['Web'], ['Data']]);
  expect(linked.runs[0].cache).toBe(env.NODE_COMPILE_CACHE);
  const uploads = linked.calls.filter(({ input }) => input?.Key?.endsWith('.txt') && input.Body !== undefined);
  const texts = uploads.map(async ({ input: { Bucket, Key } }) =>
    (await sandbox.client(S3).getObject({ Bucket, Key })).Body.transformToString(),
  );
  expect(new Set(await Promise.all(texts))).toEqual(new Set(['built Web', 'built Data']));

  rmSync(join(project.directory, 'cdk.out'), { recursive: true });
  expect(bundled(await project.run(['diff', 'Web', '--fail'], { env }))).toEqual([['Web', 'Data']]);
});

test('state that changes while the app runs is read again', async () => {
  const project = await projectWith(`
    new cdk.CfnResource(new cdk.Stack(app, 'App'), 'Jobs', { type: 'AWS::SQS::Queue' });
    const wait = () => process.env.HOLD && !fs.existsSync('go') && setTimeout(wait, 20);
    wait();`);
  await project.run(['deploy']);

  const from = sandbox.calls.length;
  const diff = project.run(['diff', '--fail'], { env: { HOLD: 'yes' }, code: 1 });
  const Key = 'crowfly/us-east-1/App.json';
  await vi.waitUntil(() => sandbox.calls.slice(from).some(({ input }) => input?.Key === Key), { timeout: 20_000 });
  const s3 = sandbox.client(S3);
  const Bucket = `crowfly-state-${ACCOUNT}`;
  const state = await project.state();
  await s3.putObject({ Bucket, Key, Body: JSON.stringify({ ...state, resources: [] }) });
  project.write('go', '');

  const { output, calls } = await diff;
  expect(calls.some(({ input }) => input?.Key === Key && input.IfNoneMatch)).toBe(true);
  expect(output).toMatch(/1 to create/);
});
