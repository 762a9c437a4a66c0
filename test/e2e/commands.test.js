import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { SQS } from '@aws-sdk/client-sqs';
import { SSM } from '@aws-sdk/client-ssm';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { ACCOUNT, ifExists } from '../support/aws.js';
import { cdk, CLI, newProject } from '../support/project.js';
import { refuse, useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const NO_KEYS = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
const CDK_LIB = JSON.stringify(createRequire(import.meta.url).resolve('aws-cdk-lib'));

const parameter = (scope, name, value = 'x') =>
  new cdk.aws_ssm.CfnParameter(scope, name, { name, type: 'String', value });
const valueOf = async (Name, region) =>
  (await ifExists(sandbox.client(SSM, region).getParameter({ Name })))?.Parameter.Value;
const keysIn = async (Bucket) =>
  ((await sandbox.client(S3).listObjectsV2({ Bucket })).Contents ?? []).map(({ Key }) => Key);
const jsonLines = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

test('bootstrap makes what is missing, in each region', async () => {
  const project = await newProject(sandbox);
  const storage = async (...args) => jsonLines((await project.run(['bootstrap', '--json', ...args])).stdout).at(-1);

  expect((await storage()).storage.map(({ created }) => created)).toEqual([true, true]);
  expect((await storage(`aws://${ACCOUNT}/us-east-1`, `${ACCOUNT}/eu-west-1`)).storage).toEqual([
    { purpose: 'state', bucket: `crowfly-state-${ACCOUNT}`, created: false },
    { purpose: 'assets', bucket: `crowfly-assets-${ACCOUNT}-us-east-1`, created: false },
    { purpose: 'assets', bucket: `crowfly-assets-${ACCOUNT}-eu-west-1`, created: true },
  ]);
  const s3 = sandbox.client(S3);
  expect((await s3.getBucketVersioning({ Bucket: `crowfly-state-${ACCOUNT}` })).Status).toBe('Enabled');
  const { LocationConstraint } = await s3.getBucketLocation({ Bucket: `crowfly-assets-${ACCOUNT}-eu-west-1` });
  expect(LocationConstraint).toBe('eu-west-1');
});

test('an app runs from cdk.json with its context, with or without credentials', async () => {
  const project = await newProject(sandbox);
  project.write(
    'app.js',
    `const cdk = require(${CDK_LIB});
    const stack = new cdk.Stack(new cdk.App(), 'App');
    const seen = ['flag', 'file', 'cached'].map((key) => stack.node.tryGetContext(key));
    const value = [...seen, process.env.CDK_DEFAULT_ACCOUNT, process.env.CDK_DEFAULT_REGION].join();
    new cdk.CfnResource(stack, 'Seen', { type: 'AWS::SSM::Parameter', properties: { Name: 'seen', Type: 'String', Value: value } });
    new cdk.CfnOutput(stack, 'Region', { value: stack.region });
    stack.addMetadata('Blank', ' \\n');
    cdk.Annotations.of(stack).addWarning('mind the gap');
    console.log('hello from the app');`,
  );
  const settings = { app: 'node app.js', outputsFile: 'out/outputs.json', context: { flag: 'no', file: 'file' } };
  project.write('cdk.json', JSON.stringify(settings));
  project.write('cdk.context.json', JSON.stringify({ file: 'no', cached: 'cached' }));

  const synthesized = await project.run(['synth', '-c', 'flag=a=b'], { env: NO_KEYS });
  const { Resources, Metadata } = parse(synthesized.stdout);
  expect(Resources.Seen.Properties.Value).toBe('a=b,file,cached,,us-east-1');
  expect(Metadata).toEqual({ Blank: ' \n' });
  expect(synthesized.stderr).toContain('mind the gap');
  expect(synthesized.calls).toEqual([]);

  const flags = ['--json', '-c', 'flag=flag', '--region', 'eu-west-1', '--hotswap'];
  const deployed = await project.run(['deploy', ...flags]);
  expect(await valueOf('seen', 'eu-west-1')).toBe(`flag,file,cached,${ACCOUNT},eu-west-1`);
  expect(deployed.stderr).toBe('');
  const events = jsonLines(deployed.stdout);
  expect(events).toContainEqual(expect.objectContaining({ event: 'app-output', line: 'hello from the app' }));
  const notices = events.filter(({ event }) => event === 'notice').map(({ message }) => message);
  expect(notices).toEqual([expect.stringContaining('--hotswap'), 'mind the gap']);
  expect(events.at(-1)).toMatchObject({ event: 'result', status: 'succeeded' });
  const outputs = readFileSync(join(project.directory, 'out/outputs.json'), 'utf8');
  expect(JSON.parse(outputs)).toEqual({ App: { Region: 'eu-west-1' } });
});

test('patterns, Stages and -e select stacks as they do in cdk', async () => {
  const project = await newProject(sandbox);
  const app = project.synthApp((root) => {
    parameter(new cdk.Stack(root, 'Top'), 'top');
    const stage = new cdk.Stage(root, 'Prod', { env: { region: 'eu-west-1' } });
    const [data, api] = ['Data', 'Api'].map((id) => new cdk.Stack(stage, id));
    parameter(api, 'api', parameter(data, 'data').ref);
  });
  const run = (args, options) => project.run([...args, '--app', app], options);
  const present = () => Promise.all([valueOf('top'), valueOf('data', 'eu-west-1'), valueOf('api', 'eu-west-1')]);

  expect((await run(['ls'], { env: NO_KEYS })).stdout).toBe('Top\nProd/Data\nProd/Api\n');
  const difference = await run(['diff', 'Prod/*', '--fail'], { code: 1 });
  expect(difference.stdout).toMatch(/Prod\/Data.*\+ +data.*Prod\/Api.*\+ +api/s);
  expect(difference.calls.filter(({ writes }) => writes)).toEqual([]);
  const alone = await run(['deploy', 'Prod/Api', '-e'], { code: 1 });
  expect(alone.stderr).toMatch(/no export named Prod-Data:.*at Prod\/Api\/api/s);

  await run(['deploy', '*/Api']);
  expect(await present()).toEqual([undefined, 'x', 'data']);
  await run(['diff', 'Prod/Api', '-e', '--fail']);
  await run(['destroy', 'Prod/Data', '-f']);
  expect(await present()).toEqual([undefined, undefined, undefined]);
});

test('parameters keep their last values, and tags are set, changed and removed', async () => {
  const project = await newProject(sandbox);
  const app = project.synthApp((root) => {
    const stack = new cdk.Stack(root, 'App');
    const delay = new cdk.CfnParameter(stack, 'Delay', { type: 'Number', default: 1 });
    new cdk.aws_sqs.CfnQueue(stack, 'Jobs', { queueName: 'jobs', delaySeconds: delay.valueAsNumber });
    new cdk.CfnParameter(new cdk.Stack(root, 'Other'), 'Size');
  });
  const sqs = sandbox.client(SQS);
  async function deploy(...flags) {
    await project.run(['deploy', 'App', '--app', app, ...flags]);
    const { QueueUrl } = await sqs.getQueueUrl({ QueueName: 'jobs' });
    const { Attributes } = await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ['DelaySeconds'] });
    return [Attributes.DelaySeconds, (await sqs.listQueueTags({ QueueUrl })).Tags ?? {}];
  }

  const given = ['App:Delay=7', 'Delay=3', 'Other:Size=9'].flatMap((pair) => ['--parameters', pair]);
  expect(await deploy(...given, '-t', 'team=a', '-t', 'tier=1')).toEqual(['7', { team: 'a', tier: '1' }]);
  expect(await deploy('--tags', 'team=b')).toEqual(['7', { team: 'b' }]);
  expect(await deploy('--no-previous-parameters')).toEqual(['1', {}]);
});

test('a profile gives the keys, region and endpoint, and --role-arn the account', async () => {
  const project = await newProject(sandbox);
  const profile = ['region = eu-north-1', `endpoint_url = ${sandbox.endpoint}`];
  const keys = ['aws_access_key_id = profile', 'aws_secret_access_key = profile'];
  const env = {
    ...NO_KEYS,
    AWS_REGION: undefined,
    AWS_DEFAULT_REGION: undefined,
    AWS_ENDPOINT_URL: undefined,
    // Should the profile's endpoint be missed, the call still ends on loopback.
    HTTPS_PROXY: 'http://127.0.0.1:9',
    AWS_CONFIG_FILE: project.write('config', ['[profile work]', ...profile, ...keys].join('\n')),
  };
  const flags = ['--profile', 'work', '--role-arn', 'arn:aws:iam::111122223333:role/Deployer'];
  const { calls } = await project.deploy((stack) => parameter(stack, 'where', stack.account), { env, flags });

  expect(calls[0]).toMatchObject({ operation: 'AssumeRole' });
  expect(calls.find(({ operation }) => operation === 'PutParameter')).toMatchObject({
    region: 'eu-north-1',
    input: { Value: '111122223333' },
  });
  expect(calls.at(-1).input).toMatchObject({ Bucket: 'crowfly-state-111122223333' });
  expect(await valueOf('where', 'eu-north-1')).toBeUndefined();
});

test('the state bucket comes from the flag, the environment or cdk.json, and is called in its own region', async () => {
  const project = await newProject(sandbox);
  const buckets = ['from-flag', 'from-variable', 'from-file'];
  const CreateBucketConfiguration = { LocationConstraint: 'eu-west-1' };
  for (const Bucket of buckets)
    await sandbox.client(S3, 'eu-west-1').createBucket({ Bucket, CreateBucketConfiguration });
  const stopRedirecting = sandbox.intercept((call, forward) => {
    if (!buckets.includes(call.input?.Bucket) || call.region === 'eu-west-1') return forward();
    const reply = refuse(call, { status: 301, code: 'PermanentRedirect', message: 'Use the right endpoint' });
    return { ...reply, headers: { ...reply.headers, 'x-amz-bucket-region': 'eu-west-1' } };
  });
  project.write('cdk.json', JSON.stringify({ crowfly: { stateBucket: 'from-file', statePrefix: 'file' } }));
  project.synth((stack) => new cdk.aws_sqs.CfnQueue(stack, 'Jobs'));

  const env = { CROWFLY_STATE_BUCKET: 'from-variable' };
  await project.deploy(undefined, { env, flags: ['--state-bucket', 'from-flag', '--state-prefix', 'a/b/'] });
  await project.deploy(undefined, { env });
  await project.deploy();
  stopRedirecting();
  expect(await Promise.all(buckets.map(keysIn))).toEqual(
    ['a/b', 'file', 'file'].map((prefix) => [`${prefix}/history/us-east-1/App.jsonl`, `${prefix}/us-east-1/App.json`]),
  );
  expect((await sandbox.client(SQS).listQueues({})).QueueUrls).toHaveLength(3);
});

test('--dry-run and --no-execute apply nothing', async () => {
  const project = await newProject(sandbox);
  const planned = await project.deploy((stack) => parameter(stack, 'one'), { flags: ['--dry-run', '-O', 'out.json'] });
  expect(planned.stdout).toContain('1 to create');
  const refused = await project.deploy(undefined, { flags: ['--no-execute'], code: 1 });
  expect(refused.stderr).toMatch(/--no-execute.*--dry-run/s);
  expect(sandbox.calls.filter(({ writes }) => writes)).toEqual([]);
  expect(existsSync(join(project.directory, 'out.json'))).toBe(false);
});

test("--sandbox starts a sandbox of its own, and the user's keys and endpoint go unused", async () => {
  const project = await newProject(sandbox);
  const env = { AWS_ACCESS_KEY_ID: 'AKIAIOSFODNN7EXAMPLE', AWS_SESSION_TOKEN: 'token', AWS_PROFILE: 'production' };
  const run = (args, code) => project.run(args, { env, code });
  const cache = { ...process.env, XDG_CACHE_HOME: join(project.directory, '.cache') };
  onTestFinished(() => spawnSync(process.execPath, [CLI, 'sandbox', 'stop'], { env: cache }));
  const assembly = project.synth((stack) => parameter(stack, 'local'));
  project.write(
    'app.js',
    `console.log('keys:', ['ACCESS_KEY_ID', 'SESSION_TOKEN', 'PROFILE'].map((name) => process.env['AWS_' + name]).join());
    require('fs').cpSync(${JSON.stringify(assembly)}, process.env.CDK_OUTDIR, { recursive: true });`,
  );
  project.write('cdk.json', JSON.stringify({ app: 'node app.js', profile: 'production' }));

  expect((await run(['deploy', '--sandbox'])).stderr).toContain('keys: sandbox,,\n');
  const { set, unset } = jsonLines((await run(['sandbox', 'env', '--json'])).stdout).at(-1);
  expect(unset).toEqual(expect.arrayContaining(['AWS_PROFILE', 'AWS_SESSION_TOKEN']));
  const endpoint = set.AWS_ENDPOINT_URL;
  const ssm = sandbox.client(SSM, 'us-east-1', { endpoint });
  expect((await ssm.getParameter({ Name: 'local' })).Parameter.Value).toBe('x');
  expect((await run(['sandbox', 'start'])).stdout).toContain(`was already running at ${endpoint}`);
  await run(['sandbox', 'stop']);
  await run(['sandbox', 'status'], 1);
  expect(sandbox.calls).toEqual([]);
});
