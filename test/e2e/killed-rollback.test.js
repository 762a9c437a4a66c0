import { expect, test } from 'vitest';
import { callOf, failLast, handler, newScene, parameter, queue, table } from '../engine/scene.js';
import { census } from '../support/census.js';
import { cdk } from '../support/project.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const flags = ['--allow-data-loss', '--iam-wait', '0s'];

/** A new `startingPosition` replaces it, and the old copy goes first. */
function feed(stack, startingPosition) {
  const eventSourceArn = table(stack, 'Table', { stream: 'NEW_IMAGE' }).tableStreamArn;
  return handler(stack, 'Reader').addEventSourceMapping('Feed', { eventSourceArn, startingPosition });
}

const app = (version) => (stack) => {
  parameter(stack, 'Feed', feed(stack, version % 2 ? 'LATEST' : 'TRIM_HORIZON').eventSourceMappingId);
  queue(stack, 'Edited', { queueName: 'edited', delaySeconds: version });
  parameter(stack, 'Address', queue(stack, 'Replaced', { queueName: `replaced-${version}` }).attrQueueName);
  queue(stack, `Only${version}`, { queueName: `only-${version}` });
};
const failing = (version) => (stack) => (app(version)(stack), failLast(stack));

test('a deploy fixes forward after a killed rollback, and a destroy leaves nothing after one', async () => {
  const scene = await newScene(sandbox);
  const empty = await census(sandbox);
  await scene.deploy(app(1), { flags });
  const whole = await census(sandbox);
  async function fixForward(version, StartingPosition) {
    await scene.deploy(app(version), { flags });
    expect(await census(sandbox)).toEqual(whole);
    expect(await scene.queueNames()).toEqual(['edited', `only-${version}`, `replaced-${version}`]);
    expect((await scene.queueAttributes('edited')).DelaySeconds).toBe(String(version));
    const mappings = await scene.mappings();
    expect(mappings).toMatchObject([{ StartingPosition }]);
    expect(await scene.parameters()).toEqual({ '/Feed': mappings[0].UUID, '/Address': `replaced-${version}` });
    const { baseline, intents, retired } = await scene.project.state();
    expect({ baseline, intents, retired }).toEqual({ intents: [], retired: [] });
  }

  // The deploy's own rollback dies as it makes the old mapping again.
  scene.project.synth(failing(2));
  await scene.killed('deploy', 'after', callOf('CreateEventSourceMapping', 'LATEST'), flags);
  await fixForward(2, 'TRIM_HORIZON');

  // The command dies as it deletes what the fix asks for again.
  await scene.deploy(failing(3), { code: 2, flags: [...flags, '--no-rollback'] });
  await scene.killed('rollback', 'after', callOf('DeleteQueue', 'replaced-3'));
  await fixForward(3, 'LATEST');

  scene.project.synth(failing(4));
  await scene.killed('deploy', 'after', callOf('CreateEventSourceMapping', 'LATEST'), flags);
  await scene.destroy();
  expect([await census(sandbox), await scene.project.state()]).toEqual([empty, undefined]);
});

test('a stack that reads an output gets the new id of what a rollback makes again', async () => {
  const scene = await newScene(sandbox);
  const synth = (startingPosition, { broken } = {}) =>
    scene.project.synthApp((root) => {
      const source = new cdk.Stack(root, 'Source');
      new cdk.CfnOutput(source, 'Id', { value: feed(source, startingPosition).eventSourceMappingId });
      if (broken) failLast(source);
      const read = cdk.Token.asString({ 'Fn::GetStackOutput': { StackName: 'Source', OutputName: 'Id' } });
      parameter(new cdk.Stack(root, 'Watcher'), 'Feed', read);
    });
  async function expectBack() {
    const mappings = await scene.mappings();
    expect(mappings).toMatchObject([{ StartingPosition: 'LATEST' }]);
    expect(await scene.parameters()).toEqual({ '/Feed': mappings[0].UUID });
  }
  synth('LATEST');
  await scene.deploy(undefined, { flags });

  synth('TRIM_HORIZON', { broken: true });
  await scene.deploy(undefined, { code: 1, flags });
  await expectBack();

  // The reader is untouched, and the rollback names only the producer.
  synth('TRIM_HORIZON');
  scene.deny(callOf('CreateEventSourceMapping', 'TRIM_HORIZON'));
  await scene.deploy(undefined, { code: 2, flags: [...flags, '--no-rollback'] });
  await scene.project.run(['rollback', 'Source', '--yes']);
  await expectBack();
});
