import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { SECOND } from '../core/clock.ts';
import { HAS_GROUPS, killGroup } from '../core/process-tree.ts';

export type Stream = 'stdout' | 'stderr';

export interface ShellOptions {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly signal?: AbortSignal;
  readonly onLine: (stream: Stream, line: string) => void;
}

export interface Exit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
}

const GRACE = SECOND;

/** Runs a command line to its end. An abort ends it and all that it started, and then rejects with the reason. */
export const runInShell = (command: string, options: ShellOptions) => run(command, undefined, options);

/** The same without a shell, so that the arguments stay text. */
export const runProgram = (file: string, args: readonly string[], options: ShellOptions) => run(file, args, options);

async function run(
  command: string,
  args: readonly string[] | undefined,
  { cwd, env, signal, onLine }: ShellOptions,
): Promise<Exit> {
  signal?.throwIfAborted();
  // Only a process group of its own lets an abort reach past the shell. Without a signal, it shares our Ctrl-C.
  const detached = signal !== undefined && HAS_GROUPS;
  const child = spawn(command, args ?? [], { cwd, env, shell: !args, detached, stdio: ['inherit', 'pipe', 'pipe'] });
  for (const stream of ['stdout', 'stderr'] as const) {
    createInterface({ input: child[stream], crlfDelay: Infinity }).on('line', (line) => onLine(stream, line));
  }
  const closed = new Promise((resolve) => child.once('close', resolve));
  const closedOrGraceOver = () => Promise.race([closed, setTimeout(GRACE, undefined, { ref: false })]);

  try {
    await once(child, 'exit', { signal });
    // A daemon that the command left behind, such as a build server, may hold the pipes open for good.
    await closedOrGraceOver();
    await setImmediate();
    return { code: child.exitCode, signal: child.signalCode };
  } catch (error) {
    if (!signal?.aborted) throw error;
    killGroup(child, 'SIGTERM');
    await closedOrGraceOver();
    killGroup(child, 'SIGKILL');
    await closedOrGraceOver();
    throw signal.reason;
  } finally {
    child.stdout.destroy();
    child.stderr.destroy();
  }
}
