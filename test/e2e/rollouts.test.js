import { expect, test, vi } from 'vitest';
import { cdk, resourceWrites } from '../support/project.js';
import { callsTo, newShop, statuses } from '../support/rollouts.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();

const errorsIn = ({ output }) => output.match(/^Error: .*/gm);

/** What had happened to the owner each time that the worker was created or updated. */
function watchWorker(shop) {
  const seen = [];
  sandbox.intercept(async (call, forward) => {
    const { operation, input } = call;
    if (/^(Create|Update)Service$/.test(operation) && (input.serviceName ?? input.service) === 'worker') {
      seen.push({ migrated: shop.migrated(), web: statuses(await shop.deployments('web')) });
    }
    return forward(call);
  });
  return seen;
}

test('the migration, the owner and the worker go in order, and a failure stops the rest', async () => {
  const shop = await newShop(sandbox);
  const worker = watchWorker(shop);
  const first = await shop.deploy('1', { flags: ['--iam-wait', '2s', '--json'] });
  expect(first.stdout.split('\n').filter((line) => /^{"event":"step".*permissions to spread/.test(line))).toEqual([
    expect.stringContaining('"App/web/Service"'),
  ]);
  expect(worker).toEqual([{ migrated: ['1'], web: ['SUCCESSFUL'] }]);

  const update = await shop.deploy('slow', { flags: ['--no-wait', '--json'] });
  expect(worker[1]).toEqual({ migrated: ['1', 'slow'], web: ['SUCCESSFUL', 'SUCCESSFUL'] });
  expect(update.stdout).toContain('(pre scale up, the migration is running)');
  await shop.project.deploy();

  const unchanged = await shop.deploy('slow');
  expect(resourceWrites(unchanged.calls)).toEqual([]);

  const failed = await shop.deploy('broken', { code: 1 });
  expect(errorsIn(failed)).toEqual([
    expect.stringContaining('the migration failed with exit code 3: Essential container in task exited'),
  ]);
  expect(worker).toHaveLength(2);
  expect([await shop.versionOf('web'), await shop.versionOf('worker')]).toEqual(['slow', 'slow']);
  // ECS has undone it, so crowfly's own rollback has nothing to ask for.
  expect(callsTo(failed.calls, 'UpdateService')).toHaveLength(1);
  expect(statuses(await shop.deployments('web'))).toEqual(['SUCCESSFUL', 'SUCCESSFUL', 'ROLLBACK_SUCCESSFUL']);
  expect(shop.migrated()).toEqual(['1', 'slow', 'broken']);

  // The first look at the deployment is held until ECS has finished rolling back.
  let updated = false;
  const release = sandbox.intercept(async (call, forward) => {
    updated ||= call.operation === 'UpdateService';
    const isCrowflys = call.operation === 'DescribeServices' && updated;
    const rolledBack = async () => expect((await shop.deployments('web'))[3]?.status).toBe('ROLLBACK_SUCCESSFUL');
    if (isCrowflys) await vi.waitFor(rolledBack, { timeout: 30_000, interval: 200 });
    return forward(call);
  });
  const missed = await shop.deploy('4', { image: 'unpullable', code: 2, flags: ['--no-rollback'] });
  release();
  expect(errorsIn(missed)).toEqual([expect.stringContaining('ECS rolled the service back')]);
  expect(missed.output).toContain('CannotPullContainerError');
  expect(worker).toHaveLength(2);

  await shop.deploy('5');
  expect(worker[2].migrated).toEqual(['1', 'slow', 'broken', '4', '5']);
  expect(worker[2].web.at(-1)).toBe('SUCCESSFUL');
  expect(callsTo(sandbox.calls, 'Invoke').filter(({ input }) => /Barrier/.test(input.FunctionName))).toEqual([]);
}, 180_000);

test("a failed first migration can be tried again, and the barrier's deadline rolls a deployment back", async () => {
  const shop = await newShop(sandbox);
  const options = { mode: 'AFTER_SCALE_UP', code: 2, flags: ['--no-rollback'] };
  for (const migrated of [['broken'], ['broken', 'broken']]) {
    expect((await shop.deploy('broken', options)).output).toContain('the migration failed with exit code 3');
    expect(shop.migrated()).toEqual(migrated);
  }
  expect(await shop.service('worker')).toBeUndefined();
  // Unlike a deploy, a wait goes on after a failure, so the service and its barrier are both sure to see it.
  const waited = await shop.project.run(['wait', 'App'], { code: 2 });
  expect(errorsIn(waited)).toEqual([expect.stringContaining('the migration failed with exit code 3')]);
  await shop.deploy('1', { mode: 'AFTER_SCALE_UP' });

  const late = await shop.deploy('slow', { mode: 'AFTER_SCALE_UP', barrierTimeout: cdk.Duration.seconds(1), code: 1 });
  expect(errorsIn(late)).toEqual([
    expect.stringContaining('did not finish within 1.0s, so ECS was told to roll it back'),
  ]);
  expect((await shop.deployments('web')).at(-1).status).toBe('ROLLBACK_SUCCESSFUL');
  expect([await shop.versionOf('web'), await shop.versionOf('worker')]).toEqual(['1', '1']);
  await shop.project.destroy();
}, 180_000);
