import { entryOf } from '../../core/collections.ts';
import type { Host } from '../gaps/gap.ts';
import { ARCHIVE_PATH } from '../moto/lambda-patches.ts';
import type { Moto } from '../moto/process.ts';
import type { Timing } from '../realism/timing.ts';
import { exchange } from './transport.ts';

export type Surroundings = Pick<Host, 'project' | 'log'>;

const THIS_PROCESS: Surroundings = { project: () => process.cwd(), log: (text) => void process.stderr.write(text) };

/** The host of one set of gap fixes, until `end`. */
export function createHost(
  moto: Pick<Moto, 'port' | 'python'>,
  timing: Timing,
  surroundings = THIS_PROCESS,
): Host & { end(): Promise<void> } {
  const ending = new AbortController();
  const cleanUps: (() => Promise<void>)[] = [];
  const instances = new Map<unknown, unknown>();
  return {
    ...surroundings,
    timing,
    python: moto.python,
    signal: ending.signal,
    onEnd: (cleanUp) => void cleanUps.push(cleanUp),
    shared: <T>(Kind: new () => T) => entryOf(instances, Kind, () => new Kind()) as T,
    async archive(name) {
      const url = `${ARCHIVE_PATH}?${encodeURIComponent(name)}`;
      const { status, body } = await exchange(moto.port, { method: 'GET', url, headers: {}, body: Buffer.alloc(0) });
      if (status !== 200) throw new Error(`the sandbox has no archive for "${name}"`);
      return body;
    },
    async end() {
      ending.abort();
      await Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp()));
    },
  };
}
