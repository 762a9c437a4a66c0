// The other end of engine-stand-in.sh.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { inject } from 'vitest';

/** `switches` are the files that the stand-in looks for, such as `down`. */
export function newEngine(...switches) {
  const folder = mkdtempSync(join(inject('scratch'), 'engine-'));
  const kinds = ['containers', 'volumes'];
  for (const kind of kinds) mkdirSync(join(folder, kind));
  for (const file of ['log', ...switches]) writeFileSync(join(folder, file), '');
  const fields = (text, end) => text.split(end).slice(0, -1);
  const calls = () => fields(readFileSync(join(folder, 'log'), 'utf8'), '\x1e').map((call) => fields(call, '\x1f'));
  const nameOf = (id) => id.replace(/^crowfly-\w{8}-?/, '') || 'network';
  const runs = () => calls().flatMap((args) => (args[0] === 'run' ? { name: nameOf(args[3]), id: args[3], args } : []));
  return {
    env: { CDK_DOCKER: resolve('test/support/engine-stand-in.sh'), ENGINE: folder },
    calls,
    runs,
    /** Such as `run web`, for the calls with one of these verbs. */
    story: (...verbs) =>
      calls()
        .filter(([verb]) => verbs.includes(verb))
        .map((args) => `${args[0]} ${nameOf(args.find((arg) => arg.startsWith('crowfly-')))}`),
    /** What the engine would give the container. */
    variablesOf({ id, args }) {
      const pair = (text) => text.split(/=(.*)/s, 2);
      const around = Object.fromEntries(fields(readFileSync(join(folder, `env-${id}`), 'utf8'), '\0').map(pair));
      const given = args.filter((_, index) => args[index - 1] === '--env').map(pair);
      return Object.fromEntries(given.map(([name, value = around[name]]) => [name, value]));
    },
    left: () => kinds.flatMap((kind) => readdirSync(join(folder, kind))),
  };
}
