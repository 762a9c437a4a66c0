import { join } from 'node:path';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import { beforeAll, describe, expect, test } from 'vitest';
import { readAssembly } from '../../src/app/assembly.ts';
import { assemblyOf, directoryWith, problemFrom } from './project.js';

const QUEUE = { type: 'AWS::SQS::Queue' };

describe('an assembly from aws-cdk-lib', () => {
  let assembly;
  const stack = (path) => assembly.stacks.find((each) => each.path === path);

  beforeAll(async () => {
    const code = directoryWith({ 'index.js': '' });
    const directory = await assemblyOf((app, cdk) => {
      const web = new cdk.Stack(app, 'Web', {
        stackName: 'shop-web',
        env: { account: '111111111111', region: 'eu-west-1' },
        tags: { team: 'shop' },
        terminationProtection: true,
        notificationArns: ['arn:aws:sns:eu-west-1:111111111111:events'],
      });
      web.addStackDependency(new cdk.Stack(app, 'Data'));
      new cdk.CfnResource(web, 'Jobs', QUEUE);
      new cdk.CfnResource(new cdk.NestedStack(web, 'Inner'), 'Jobs', QUEUE);

      const api = new cdk.Stack(new cdk.Stage(new cdk.Stage(app, 'Prod'), 'Eu'), 'Api');
      new Asset(api, 'Code', { path: code });
      api.synthesizer.addFileAsset({ sourceHash: 'made', executable: ['make', 'zip'] });
      api.synthesizer.addDockerImageAsset({ sourceHash: 'image', directoryName: code, displayName: 'Worker' });

      const old = new cdk.Stack(app, 'Old', { synthesizer: new cdk.LegacyStackSynthesizer() });
      new Asset(old, 'Code', { path: code });
    });
    assembly = await readAssembly(directory);
  });

  test('has every stack, after its dependencies', () => {
    expect(assembly.stacks.map(({ path, topLevel }) => [path, topLevel])).toEqual([
      ['Data', true],
      ['Web', true],
      ['Old', true],
      ['Prod/Eu/Api', false],
    ]);
  });

  test("has each stack's settings", () => {
    expect(stack('Web')).toMatchObject({
      stackName: 'shop-web',
      account: '111111111111',
      region: 'eu-west-1',
      dependencies: ['Data'],
      tags: { team: 'shop' },
      terminationProtection: true,
      template: { Resources: { Jobs: { Type: QUEUE.type } } },
    });
    expect(stack('Prod/Eu/Api')).toMatchObject({ stackName: 'Prod-Eu-Api', account: undefined, region: undefined });
  });

  test("keeps a nested stack's logical ids apart from its parent's", () => {
    expect(stack('Web').constructPaths.Jobs).toBe('Web/Jobs');
  });

  test("has the assets, without the stack's own template", () => {
    const { fileAssets, imageAssets } = stack('Prod/Eu/Api');
    const [code] = fileAssets;
    expect(fileAssets.map(({ source }) => source)).toEqual([
      { packaging: 'zip', path: join(assembly.directory, `asset.${code.id}`) },
      {
        packaging: 'executable',
        command: ['make', 'zip'],
        directory: join(assembly.directory, 'assembly-Prod', 'assembly-Prod-Eu'),
      },
    ]);
    expect(code.destinations).toEqual([
      { bucket: 'cdk-hnb659fds-assets-${AWS::AccountId}-${AWS::Region}', key: `${code.id}.zip` },
    ]);
    expect(imageAssets).toMatchObject([{ displayName: 'Worker', destinations: [{ tag: 'image' }] }]);
  });

  test('marks what crowfly cannot honour', () => {
    expect(stack('Old').annotations).toContainEqual({
      level: 'error',
      path: 'Old',
      message: expect.stringContaining('LegacyStackSynthesizer'),
    });
    expect(stack('Web').annotations).toContainEqual({
      level: 'warning',
      path: 'Web',
      message: expect.stringContaining('notificationArns'),
    });
  });
});

const stackWith = (more) => ({ type: 'aws:cloudformation:stack', properties: { templateFile: 't.json' }, ...more });
const read = (artifacts, files) =>
  readAssembly(directoryWith({ 'manifest.json': { version: '999.0.0', artifacts }, 't.json': {}, ...files }));

test('reads a manifest from the future, with metadata inline and in a file', async () => {
  const { stacks } = await read(
    {
      Novelty: { type: 'cdk:something-new' },
      constructor: stackWith({
        dependencies: ['Novelty'],
        additionalMetadataFile: 'more.json',
        metadata: {
          '/A': [
            { type: 'aws:cdk:stack-tags', data: [{ Key: 'team', Value: 'shop' }] },
            { type: 'aws:cdk:info', data: 'inline' },
          ],
        },
      }),
    },
    { 'more.json': { '/A': [{ type: 'aws:cdk:warning', data: { Ref: 'Jobs' } }] } },
  );
  expect(stacks).toMatchObject([
    {
      path: 'constructor',
      dependencies: [],
      tags: { team: 'shop' },
      annotations: [
        { level: 'info', path: 'A', message: 'inline' },
        { level: 'warning', path: 'A', message: '{"Ref":"Jobs"}' },
      ],
    },
  ]);
});

const withAssets = {
  A: stackWith({ dependencies: ['Assets'] }),
  Assets: { type: 'cdk:asset-manifest', properties: { file: 'assets.json' } },
};
const stageIn = (directoryName) => ({ Stage: { type: 'cdk:cloud-assembly', properties: { directoryName } } });

test.each([
  ['a broken manifest', {}, { 'manifest.json': '{' }, 'invalid-json', 'manifest.json:1:2'],
  ['a manifest of something else', {}, { 'manifest.json': { name: 'pwa' } }, 'invalid-file', 'manifest.json'],
  ['a stack without a template', { A: stackWith({ properties: {} }) }, {}, 'invalid-file', 'manifest.json'],
  ['a bad environment', { A: stackWith({ environment: 'prod' }) }, {}, 'invalid-file', 'manifest.json'],
  ['a missing template', { A: stackWith({ properties: { templateFile: 'x.json' } }) }, {}, 'missing-file', 'x.json'],
  ['a broken template', { A: stackWith() }, { 't.json': '{\n]' }, 'invalid-json', 't.json:2:1'],
  ['a missing asset manifest', withAssets, {}, 'missing-file', 'assets.json'],
  ['a bad asset manifest', withAssets, { 'assets.json': { files: { a: {} } } }, 'invalid-file', 'assets.json'],
  ['an unknown dependency', { A: stackWith({ dependencies: ['B'] }) }, {}, 'unknown-dependency', 'manifest.json'],
  ['twins', { A: stackWith(), B: stackWith({ displayName: 'A' }) }, {}, 'duplicate-stack', 'manifest.json'],
  ['a missing Stage', stageIn('gone'), {}, 'missing-file', join('gone', 'manifest.json')],
  ['a Stage inside itself', stageIn('.'), {}, 'assembly-cycle', 'manifest.json'],
])('refuses %s', async (_, artifacts, files, code, place) => {
  const problem = await problemFrom(read(artifacts, files));
  expect([problem.code, problem.at.slice(-place.length)]).toEqual([code, place]);
});

test('names the stacks of a cycle, and only those', async () => {
  const needing = (id) => stackWith({ dependencies: [id] });
  const problem = await problemFrom(read({ A: needing('B'), B: needing('C'), C: needing('B') }));
  expect(problem.summary).toBe('stacks depend on each other: B -> C -> B');
});
