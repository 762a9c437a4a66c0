import { CloudControl } from '@aws-sdk/client-cloudcontrol';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { expect, test } from 'vitest';
import { callOf, gate, newScene, parameter } from '../engine/scene.js';
import { modelsOf, requestNames, requestsIn, resource } from '../support/cloud-control.js';
import { refuse, useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const models = (type) => modelsOf(sandbox, type);
const tokensIn = (calls) => new Set(calls.filter(callOf('CreateResource')).map(({ input }) => input.ClientToken));

/** Its name is its identifier. */
const workGroup = (Description) => (stack) =>
  resource(stack, 'Group', 'Athena::WorkGroup', { Name: 'group', Description });

/** AWS assigns part of its identifier, and refuses a second one of that name. */
const addressSet = (Description) => (stack) =>
  resource(stack, 'Set', 'WAFv2::IPSet', {
    Name: 'set',
    Scope: 'REGIONAL',
    IPAddressVersion: 'IPV4',
    Addresses: [],
    Description,
  });

test('a create that is killed makes no duplicate, whatever the next run wants', async () => {
  const scene = await newScene(sandbox);
  const application = (Name) => (stack) =>
    resource(stack, 'Settings', 'AppConfig::Application', { Name, Description: 'd' });
  const killedCreating = (define) => (
    scene.project.synth(define),
    scene.killed('deploy', 'after', callOf('CreateResource'))
  );
  await killedCreating(application('sandbox-delay:create:1'));
  await scene.deploy();
  expect(tokensIn(sandbox.calls).size).toBe(1);
  const recorded = (await scene.project.state()).resources.map(({ id }) => ({ ApplicationId: id }));
  expect(await models('AppConfig::Application')).toMatchObject(recorded);

  await killedCreating(addressSet('first'));
  await killedCreating(workGroup('first'));
  const { calls } = await scene.deploy((stack) => [addressSet, workGroup].forEach((define) => define('second')(stack)));
  expect(await models('WAFv2::IPSet')).toMatchObject([{ Description: 'second' }]);
  expect(await models('Athena::WorkGroup')).toMatchObject([{ Description: 'second' }]);
  expect(calls.filter(callOf('DeleteResource', 'WorkGroup'))).toEqual([]);

  await killedCreating(application('unwanted'));
  await scene.destroy();
  expect([await models('AppConfig::Application'), await scene.project.state()]).toEqual([[], undefined]);
});

test('a killed create is made again when a secret in it has changed since', async () => {
  const scene = await newScene(sandbox);
  const secrets = sandbox.client(SecretsManager);
  await secrets.createSecret({ Name: 'text', SecretString: 'before' });
  scene.project.synth(workGroup('{{resolve:secretsmanager:text}}'));
  await scene.killed('deploy', 'after', callOf('CreateResource'));
  await secrets.putSecretValue({ SecretId: 'text', SecretString: 'after' });
  await scene.deploy();
  expect(await models('Athena::WorkGroup')).toMatchObject([{ Description: 'after' }]);
});

test('what a failed create made is deleted before a retry, and after the last failure', async () => {
  const scene = await newScene(sandbox);
  const failed = await scene.deploy(addressSet('sandbox-fail:create:InvalidRequest'), { code: 1 });
  expect(requestNames(failed.calls)).toEqual(['Create', 'Delete']);
  expect(failed.problems).toMatchObject([{ at: 'App/Set', summary: expect.stringContaining('(InvalidRequest)') }]);
  expect(await models('WAFv2::IPSet')).toEqual([]);

  const { calls } = await scene.deploy(addressSet('sandbox-fail:create:Throttling:1'));
  expect([requestNames(calls), tokensIn(calls).size]).toEqual([['Create', 'Delete', 'Create'], 2]);
  expect(await models('WAFv2::IPSet')).toHaveLength(1);
});

test("nothing is deleted that may be someone else's", async () => {
  const scene = await newScene(sandbox);
  const theirs = (TypeName, model) =>
    sandbox.client(CloudControl).createResource({ TypeName, DesiredState: JSON.stringify(model) });
  const conflict = await scene.deploy(workGroup('sandbox-fail:create:ResourceConflict:1'));
  expect(requestNames(conflict.calls)).toEqual(['Create', 'Create']);

  await theirs('AWS::WAFv2::IPSet', { Name: 'set', Scope: 'REGIONAL', IPAddressVersion: 'IPV4', Addresses: [] });
  const taken = await scene.deploy(addressSet('ours'), { code: 1 });
  expect([taken.problems[0].code, requestNames(taken.calls)]).toEqual(['name-taken', ['Create']]);

  // Its identifier lies inside a property, and any failure would echo it.
  const lens = { StorageLensConfiguration: { Id: 'lens', AccountLevel: { BucketLevel: {} }, IsEnabled: true } };
  await theirs('AWS::S3::StorageLens', lens);
  const nested = await scene.deploy((stack) => resource(stack, 'Lens', 'S3::StorageLens', lens), { code: 1 });
  expect([nested.problems[0].code, requestsIn(nested.calls)]).toEqual(['name-taken', []]);
});

test('a remnant that cannot be deleted is a warning, stays in state, and makes way for the next deploy', async () => {
  const scene = await newScene(sandbox);
  const allow = scene.deny(callOf('DeleteResource'));
  const app = workGroup('sandbox-fail:create:InvalidRequest:1');
  const { problems, events, stacks } = await scene.deploy(app, { code: 2 });
  expect(problems).toMatchObject([{ summary: expect.stringContaining('(InvalidRequest)') }]);
  expect(events.filter(({ level }) => level === 'warning')).toMatchObject([
    { at: 'App/Group', message: expect.stringContaining('could not be deleted') },
  ]);
  expect(stacks[0].remaining).toMatchObject([{ id: 'group' }]);
  expect((await scene.project.state()).retired).toMatchObject([{ id: 'group' }]);

  allow();
  expect(requestNames((await scene.deploy()).calls)).toEqual(['Delete', 'Create']);
  expect(await scene.project.state()).toMatchObject({ retired: [], resources: [{ id: 'group' }] });
});

test('a rollback undoes the requests that were still running when something else failed', async () => {
  const scene = await newScene(sandbox);
  await scene.deploy(workGroup('first'));
  const [created, updated] = [gate(), gate()];
  scene.on(callOf('CreateResource'), (_, forward) => forward().finally(created.open));
  scene.on(callOf('UpdateResource'), (_, forward) => forward().finally(updated.open));
  scene.on(callOf('PutParameter'), async (call) => {
    await Promise.all([created.opened, updated.opened]);
    return refuse(call, { status: 403, code: 'AccessDenied', message: 'no' });
  });
  const app = (stack) => {
    workGroup('sandbox-delay:update:3')(stack);
    addressSet('sandbox-delay:create:1')(stack);
    parameter(stack, 'Denied', 'x');
  };
  const { statuses, calls } = await scene.deploy(app, { code: 1 });
  expect(statuses).toEqual({ App: 'rolled-back' });
  expect(calls.filter(callOf('UpdateResource'))).toHaveLength(2);
  expect([await models('Athena::WorkGroup'), await models('WAFv2::IPSet')]).toMatchObject([
    [{ Description: 'first' }],
    [],
  ]);
});
