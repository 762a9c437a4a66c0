import { EC2 } from '@aws-sdk/client-ec2';
import { S3 } from '@aws-sdk/client-s3';
import { SSM } from '@aws-sdk/client-ssm';
import { expect, test } from 'vitest';
import { deploy, destroy, orphan, stateList, stateOrphan, stateResources } from '../../src/index.ts';
import { failLast, isStateWrite, newScene, parameter, queue } from '../engine/scene.js';
import { modelsOf, resource } from '../support/cloud-control.js';
import { libraryOptions } from '../support/library.js';
import { cdk, resourceWrites } from '../support/project.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const network = (scope) => new cdk.aws_ec2.CfnVPC(scope, 'Network', { cidrBlock: '10.7.0.0/16' });

async function tagsOfNetwork() {
  const { Vpcs } = await sandbox.client(EC2).describeVpcs({ Filters: [{ Name: 'cidr', Values: ['10.7.0.0/16'] }] });
  expect(Vpcs).toHaveLength(1);
  return (Vpcs[0].Tags ?? []).map(({ Key }) => Key);
}

async function callsOf(work) {
  const from = sandbox.calls.length;
  await work();
  return sandbox.calls.slice(from);
}

test('orphans keep their values and are left alone, by deploys and by destroy', async () => {
  const scene = await newScene(sandbox);
  const options = libraryOptions(sandbox, scene.project);
  const version = (word, more = () => {}) => ({
    ...options,
    app: scene.project.synth((stack) => {
      const child = new cdk.NestedStack(stack, 'Child');
      const jobs = queue(child, 'Jobs', { queueName: `jobs-${word}` });
      resource(child, 'Settings', 'AppConfig::Application', { Name: word });
      parameter(stack, 'Children', `${word} ${jobs.attrQueueName} ${network(stack).ref}`);
      const files = new cdk.aws_s3.Bucket(stack, 'Files', {
        bucketName: 'files',
        autoDeleteObjects: true,
        removalPolicy: cdk.RemovalPolicy.DESTROY,
      });
      parameter(stack, 'Place', files.bucketArn);
      more(stack);
    }),
  });
  await deploy(version('one', (stack) => parameter(stack, 'Brief', 'x')));
  await sandbox.client(S3).putObject({ Bucket: 'files', Key: 'precious', Body: 'data' });
  const before = await scene.parameters();
  expect(await tagsOfNetwork()).toContain('crowfly:owner');

  const paths = ['App/Child', 'App/Network', 'App/Files/Resource', 'App/Brief'];
  const refusals = await callsOf(async () => {
    await expect(orphan({ ...options, paths: [] })).rejects.toMatchObject({ code: 'no-path-given' });
    await expect(orphan({ ...options, paths: ['App/Chil'] })).rejects.toMatchObject({ code: 'unknown-resource' });
    await expect(orphan({ ...options, paths, yes: false })).rejects.toMatchObject({ code: 'approval-needed' });
    expect((await orphan({ ...options, paths, dryRun: true })).plan.stacks[0].resources).toHaveLength(6);
  });
  expect(refusals.filter(({ writes }) => writes)).toEqual([]);

  const stop = new AbortController();
  const resume = scene.on(isStateWrite, (_, forward) => (stop.abort(), forward()));
  expect((await orphan({ ...options, paths, signal: stop.signal })).status).toBe('partial');
  resume();
  expect((await scene.project.state()).orphans).toBeUndefined();

  expect((await scene.project.run(['orphan', ...paths, '--yes'])).output).toContain('Orphaned 6 resources');
  expect(await tagsOfNetwork()).not.toContain('crowfly:owner');
  expect((await orphan({ ...options, paths })).stacks).toMatchObject([{ status: 'unchanged' }]);

  const two = version('two');
  const { output, calls } = await scene.project.deploy();
  expect(output).toContain('Orphaned, and left alone: ');
  expect(resourceWrites(calls).map(({ input }) => input.Name)).toEqual(['/Children']);
  expect(await scene.parameters()).toEqual({ ...before, '/Children': before['/Children'].replace('one', 'two') });
  const orphaned = (await stateResources(options))[0].resources.filter(({ status }) => status === 'orphaned');
  expect(orphaned.map(({ path }) => path)).toEqual([
    'App/Child/Jobs',
    'App/Child/Settings',
    'App/Files/AutoDeleteObjectsCustomResource/Default',
    'App/Files/Resource',
    'App/Network',
  ]);
  expect((await callsOf(() => deploy(two))).filter(({ writes }) => writes)).toEqual([]);
  await expect(deploy({ ...two, recreate: ['App/Network'] })).rejects.toMatchObject({ code: 'orphaned' });

  const { status, stacks } = await destroy(two);
  expect([status, stacks[0].retained.length, await scene.project.state()]).toEqual(['succeeded', 5, undefined]);
  expect([await scene.queueNames(), await scene.parameters()]).toEqual([['jobs-one'], { '/Brief': 'x' }]);
  expect(await modelsOf(sandbox, 'AppConfig::Application')).toMatchObject([{ Name: 'one' }]);
  expect((await sandbox.client(S3).listObjectsV2({ Bucket: 'files' })).KeyCount).toBe(1);
});

test("an orphaned parameter's readers get what it holds, not what the template says", async () => {
  const scene = await newScene(sandbox);
  const options = libraryOptions(sandbox, scene.project);
  const deploying = (word) => {
    const app = scene.project.synthApp((root) => {
      const source = new cdk.Stack(root, 'Source');
      parameter(source, 'Word', word);
      const reader = new cdk.Stack(root, 'Reader');
      reader.addStackDependency(source);
      parameter(reader, 'Echo', '{{resolve:ssm:/Word}}');
    });
    return deploy({ ...options, app, all: true });
  };
  await deploying('one');
  await orphan({ ...options, paths: ['Source/Word'] });
  await sandbox.client(SSM).putParameter({ Name: '/Word', Value: 'by hand', Type: 'String', Overwrite: true });
  await deploying('two');
  expect(await scene.parameters()).toEqual({ '/Word': 'by hand', '/Echo': 'by hand' });
});

test('a whole stack is forgotten, even half deployed, but only once its marks are gone', async () => {
  const scene = await newScene(sandbox);
  const options = libraryOptions(sandbox, scene.project);
  const app = scene.project.synth((stack) => {
    network(stack);
    queue(stack, 'Jobs', { queueName: 'jobs' });
    failLast(stack);
  });
  await deploy({ ...options, app, rollback: false });
  await expect(orphan({ ...options, paths: ['App/Jobs'] })).rejects.toMatchObject({ code: 'unfinished' });
  await expect(stateOrphan({ ...options, stacks: ['Ap'] })).rejects.toMatchObject({ code: 'no-such-stack' });
  const declining = { ...options, stacks: ['App'], yes: false, host: { ask: async () => false } };
  await expect(stateOrphan(declining)).rejects.toMatchObject({ code: 'declined' });

  const allow = scene.deny(({ operation }) => /^(Untag|DeleteTags)/.test(operation));
  expect((await stateOrphan({ ...options, stacks: ['App'] })).status).toBe('partial');
  allow();
  const stop = new AbortController();
  const resume = scene.on(isStateWrite, (_, forward) => (stop.abort(), forward()));
  expect((await stateOrphan({ ...options, stacks: ['App'], signal: stop.signal })).status).toBe('partial');
  resume();
  expect(await stateList(options)).toMatchObject([{ resourceCount: 2 }]);

  expect((await scene.project.run(['state', 'orphan', 'App', '--yes'])).output).toContain('Orphaned 2 resources');
  expect([await stateList(options), await scene.queueNames()]).toEqual([[], ['jobs']]);
  expect(await tagsOfNetwork()).not.toContain('crowfly:owner');
});
