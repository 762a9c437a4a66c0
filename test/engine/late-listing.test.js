// How long an unanswered create is looked for, on the property test's virtual clock.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { deploy } from '../../src/actions/deploy.ts';
import { destroy } from '../../src/actions/destroy.ts';
import { diff } from '../../src/actions/diff.ts';
import { rollback } from '../../src/actions/rollback.ts';
import { HOUR, SECOND } from '../../src/core/clock.ts';
import { edited, writeAssembly } from './fuzz/app.js';
import { Process } from './fuzz/process.js';
import { refusal, World } from './fuzz/world.js';

/** Just inside the window that docs/guarantees.md promises. */
const LAG = 14.5 * SECOND;

/** A search by token misses what is new. */
class LateWorld extends World {
  #listedAt = new Map();

  CreateThing(input, how) {
    this.#listedAt.set(input.token, this.now + LAG);
    return super.CreateThing(input, how);
  }

  GetThing(query) {
    if (this.now < this.#listedAt.get(query.token)) throw refusal('NoSuchThing', 404);
    return super.GetThing(query);
  }

  /** A crashed command's lease names this process, which lives on. */
  buryHolders() {
    for (const object of this.objects.values()) {
      const state = JSON.parse(object.text);
      if (state.lease) state.lease.holder.pid = 2 ** 31 - 1;
      object.text = JSON.stringify(state);
    }
  }
}

function appOf(kind) {
  const app = mkdtempSync(join(tmpdir(), 'crowfly-late-'));
  onTestFinished(() => rmSync(app, { recursive: true }));
  writeAssembly(app, edited([], { edit: 'add', kind, node: 0, parent: null, links: [], after: [] }, 1), 1);
  const world = new LateWorld();
  const credentials = { accessKeyId: 'testing', secretAccessKey: 'testing' };
  const options = {
    app,
    cwd: app,
    env: { XDG_CACHE_HOME: app },
    region: 'us-east-1',
    credentials,
    all: true,
    yes: true,
  };
  /** `fault` strikes the first create. Gives the virtual time that the command took. */
  async function run(action, fault) {
    const started = world.now;
    const faults = fault ? [{ fault, counting: 'create', at: 0 }] : [];
    const process = new Process(world, () => 0.5, faults);
    const { outcome, error } = await process.run(action, options);
    expect([error, outcome?.problems ?? [], process.struck]).toEqual([undefined, [], fault ? [fault] : []]);
    world.buryHolders();
    return world.now - started;
  }
  return { world, run };
}

test.for(['cut-after', 'cut-before'])('a create that is %s its effect makes one resource', async (fault) => {
  const { world, run } = appOf('Assigned');
  await run(deploy, fault);
  expect([world.things.size, world.breaches]).toEqual([1, []]);
});

test.for([
  ['deploy', deploy, 1],
  ['rollback', rollback, 0],
  ['destroy', destroy, 0],
])('a %s straight after a kill finds what AWS does not list yet', async ([, action, left]) => {
  const { world, run } = appOf('Assigned');
  await run(deploy, 'crash-after');
  await run(action);
  expect(world.things.size).toBe(left);
});

test('nothing waits where no duplicate can come of it', async () => {
  const QUICK = 3 * SECOND;
  expect(await appOf('Generated').run(deploy, 'cut-before')).toBeLessThan(QUICK);
  expect(await appOf('Assigned').run(deploy, 'throttled')).toBeLessThan(QUICK);

  const { world, run } = appOf('Assigned');
  await run(deploy, 'crash-before');
  expect(await run(diff)).toBeLessThan(QUICK);
  world.now += HOUR;
  expect(await run(deploy)).toBeLessThan(QUICK);
  expect(world.things.size).toBe(1);
});
