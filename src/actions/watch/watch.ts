import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KeptLeases } from '../../state/kept-leases.ts';
import { runCommand } from '../command.ts';
import type { WatchOptions } from '../options.ts';

/** Deploys now and after every edit, until `signal` is aborted. How each round went is told to the host. */
export function watch(options: WatchOptions = {}): Promise<void> {
  return runCommand(options, async (command) => {
    const [{ WatchLoop }, { LogTail }] = await Promise.all([import('./loop.ts'), import('./logs.ts')]);
    const scratch = await mkdtemp(join(tmpdir(), 'crowfly-watch-'));
    const leases = new KeptLeases('watch');
    const over = new AbortController();
    const logs = options.logs === false ? undefined : new LogTail(command, over.signal);
    const tailing = logs?.run();
    try {
      await new WatchLoop({ ...command, leases }, options, scratch, logs).run();
    } finally {
      over.abort();
      await Promise.all([leases.release(), tailing, rm(scratch, { recursive: true, force: true })]);
    }
  });
}
