import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { AppMemory } from '../../src/app/app-memory.ts';
import { readAssembly } from '../../src/app/assembly.ts';
import { patternOf, unbundled } from '../../src/app/bundling.ts';
import { ValidationGate } from '../../src/app/validation-gate.ts';
import { directoryWith } from './project.js';

const cdk = createRequire(import.meta.url)('aws-cdk-lib');

async function synthesize(validate, { gate = true, code = '1', delay = 1, nestedDelay = 1, region, waiveAt } = {}) {
  vi.stubEnv('CDK_VALIDATION', String(validate));
  const context = { '@aws-cdk/core:failSynthOnValidationErrors': false };
  const postCliContext = { '@aws-cdk/core:validateAgainstDefaultRules': gate };
  const app = new cdk.App({ outdir: directoryWith(), context, postCliContext });
  const stack = new cdk.Stack(app, 'App', { env: { region } });
  const nested = new cdk.NestedStack(stack, 'Inner');
  const jobs = new cdk.CfnResource(stack, 'Jobs', { type: 'AWS::SQS::Queue', properties: { DelaySeconds: delay } });
  new cdk.aws_sqs.CfnQueue(nested, 'Jobs', { delaySeconds: nestedDelay });
  const { Function: Lambda, Runtime, Code } = cdk.aws_lambda;
  const source = Code.fromAsset(directoryWith({ 'index.js': code }));
  new Lambda(nested, 'Fn', { runtime: Runtime.NODEJS_LATEST, handler: 'index.run', code: source }).addAlias('live');
  if (waiveAt)
    cdk.Validations.of({ app, jobs }[waiveAt]).acknowledge({ id: 'CloudFormation-Validate::F3034', reason: 'ok' });
  const { directory } = app.synth();
  vi.unstubAllEnvs();
  return readAssembly(directory);
}

/** In a directory without aws-cdk-lib, as for a Python app, so that only the memory can admit a stack. */
async function gateAfter(validated) {
  const cwd = directoryWith();
  const memory = await AppMemory.open({ cwd, env: { XDG_CACHE_HOME: cwd } });
  const gate = new ValidationGate(memory, {}, { cwd, signal: new AbortController().signal, onValidating() {} });
  await gate.record(await synthesize(true, validated));
  const admits = (assembly) => gate.admits(assembly, assembly.stacks);
  return Object.assign(async (change) => admits(await synthesize(false, change)), { admits });
}

test('a pass covers new assets and nothing else', { timeout: 60_000 }, async () => {
  const admits = await gateAfter({});
  expect(await admits({ code: '2' })).toBe(true);
  expect(await admits({ delay: 2 })).toBe(false);
  expect(await admits({ nestedDelay: 2 })).toBe(false);
  expect(await admits({ region: 'eu-west-1' })).toBe(false);

  const upgraded = await synthesize(false);
  const tree = join(upgraded.directory, 'tree.json');
  writeFileSync(tree, readFileSync(tree, 'utf8').replaceAll('"version":"2.', '"version":"3.'));
  expect(await admits.admits(upgraded)).toBe(false);
});

test('a pass that owes something to an acknowledgement or to the flag ends with it', { timeout: 60_000 }, async () => {
  const onResource = await gateAfter({ delay: 5000, waiveAt: 'jobs' });
  expect(await onResource({ delay: 5000, waiveAt: 'jobs' })).toBe(true);
  expect(await onResource({ delay: 5000 })).toBe(false);

  const onApp = await gateAfter({ delay: 5000, waiveAt: 'app' });
  expect(await onApp({ delay: 5000 })).toBe(false);

  const ungated = await gateAfter({ delay: 5000, gate: false });
  expect(await ungated({ delay: 6000, gate: false })).toBe(true);
  expect(await ungated({ delay: 5000 })).toBe(false);
});

test('a stack counts as bundled only if aws-cdk-lib bundles it', async () => {
  const ids = ['Web', 'Web[1]', '!{a,b}', '#+(x)', 'a\\b'];
  for (const pattern of ['W*', 'Web/**', 'Web[1]', '*', ...ids.map(patternOf)]) {
    const app = new cdk.App({ context: { 'aws:cdk:bundling-stacks': [pattern] } });
    for (const [i, path] of ids.entries()) {
      const { bundlingRequired } = new cdk.Stack(app, path, { stackName: `s${i}` });
      const counted = (await unbundled([{ path }], [pattern])).length === 0;
      expect(!counted || bundlingRequired, `${pattern} on ${path}`).toBe(true);
      expect(counted || pattern !== patternOf(path)).toBe(true);
    }
  }
});
