import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const CLI = join(ROOT, 'dist/cli.js');

export interface Place {
  readonly env: NodeJS.ProcessEnv;
  readonly cwd?: string;
}

const running = new Set<ChildProcess>();

export function endProcesses(): void {
  for (const child of running) child.kill();
}

/** `done` fails unless the process succeeds. */
export function start(program: string, args: readonly string[], place: Place) {
  const began = performance.now();
  const child = spawn(program, args, { ...place, stdio: ['ignore', 'pipe', 'pipe'] });
  running.add(child);
  const text = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (chunk: string) => (text[stream] += chunk));
  }
  const done = once(child, 'close').then(([code]) => {
    running.delete(child);
    if (code === 0) return { ...text, elapsed: performance.now() - began };
    throw new Error(`${args.join(' ')} ended with ${code}:\n${text.stdout.slice(-2000)}\n${text.stderr.slice(-2000)}`);
  });
  return { child, done };
}

export const node = (args: readonly string[], place: Place) => start(process.execPath, args, place).done;

export const crowfly = (args: readonly string[], place: Place) => node([CLI, ...args], place);

/** With the CPU milliseconds of all its threads. Node cannot tell those of a child, and bash can. */
export async function timedNode(args: readonly string[], place: Place) {
  const script = 'TIMEFORMAT="cpu %3U %3S"; time "$@"';
  const result = await start('bash', ['-c', script, 'bash', process.execPath, ...args], place).done;
  const [, user, system] = /cpu (\S+) (\S+)\n$/.exec(result.stderr.replaceAll(',', '.')) ?? [];
  return { ...result, cpu: (Number(user) + Number(system)) * 1000 };
}
