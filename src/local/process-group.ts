import type { ChildProcess } from 'node:child_process';

/** As `detached`, this gives a child a group of its own, so that its children can be ended with it. */
export const HAS_GROUPS = process.platform !== 'win32';

export function killGroup({ pid }: ChildProcess): void {
  if (pid === undefined) return;
  try {
    process.kill(HAS_GROUPS ? -pid : pid, 'SIGKILL');
  } catch {
    // Nothing of it is left.
  }
}
