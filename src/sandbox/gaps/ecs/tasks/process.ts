import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { SECOND } from '../../../../core/clock.ts';
import { HAS_GROUPS, killGroup } from '../../../../core/process-tree.ts';

export interface Command {
  readonly program: string;
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  onStart(this: void): void;
  onLine(this: void, line: string): void;
}

/** Gives the exit code as Docker does: 128 plus the signal's number for a killed process. Rejects if it cannot start. */
export async function runInEmptyFolder(command: Command, signal: AbortSignal): Promise<number> {
  const cwd = await mkdtemp(join(tmpdir(), 'crowfly-container-'));
  try {
    signal.throwIfAborted();
    return await runIn(cwd, command, signal);
  } finally {
    await rm(cwd, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }
}

async function runIn(cwd: string, { program, args, env, onStart, onLine }: Command, signal: AbortSignal) {
  const child = spawn(program, args, {
    cwd,
    env,
    detached: HAS_GROUPS,
    windowsHide: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const outputs = [child.stdout, child.stderr];
  const kill = () => killGroup(child);
  const closed = new Promise((resolve) => child.once('close', resolve));
  for (const output of outputs) createInterface(output).on('line', onLine);
  child.once('spawn', onStart);
  signal.addEventListener('abort', kill);
  try {
    await once(child, 'exit');
    kill();
    // A process that left the group may hold the pipes open for good.
    await Promise.race([closed, delay(SECOND, undefined, { ref: false })]);
    return child.exitCode ?? 128 + constants.signals[child.signalCode ?? 'SIGKILL'];
  } finally {
    signal.removeEventListener('abort', kill);
    for (const output of outputs) output.destroy();
  }
}
