// How the process ends: signals, crashes and closed pipes.
import { constants } from 'node:os';
import { Cancelled } from '../core/errors.ts';
import type { Reporter } from './reporter.ts';

/** A terminal sends Ctrl-C to `npx` as well, which passes it on: one press arrives twice within this time. */
const ECHO_MS = 100;

/** The first signal asks the run to stop. The second ends the process. */
export function stopOnSignals(reporter: Reporter, stopping: string): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  const onSignal = (signal: 'SIGINT' | 'SIGTERM' | 'SIGHUP') => {
    if (!controller.signal.aborted) {
      firstAt = performance.now();
      reporter.notice(`${stopping}. Interrupt again to exit at once.`, 'warning');
      controller.abort(new Cancelled(`stopped by ${signal}`));
    } else if (!reporter.stderr.isTerminal || performance.now() - firstAt > ECHO_MS) {
      reporter.close();
      process.exit(128 + constants.signals[signal]);
    }
  };
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal).on('SIGHUP', onSignal);
  return controller.signal;
}

/** Rejects with an error that nothing else caught. */
export const crash = () => new Promise<never>((_, reject) => process.on('uncaughtException', reject));

/**
 * Keeps a failed write from ending the process, since a deploy must outlive its reader. Returns the way to exit, which
 * waits for the output and for nothing else.
 */
export function guardOutput(): (code: number) => Promise<never> {
  let lost: Error | undefined;
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') lost ??= error;
  });
  process.stderr.on('error', () => {});
  const write = (stream: NodeJS.WriteStream, text: string) =>
    new Promise((resolve) => stream.write(text, () => setImmediate(resolve)));
  return async (code) => {
    await write(process.stdout, '');
    await write(process.stderr, lost ? `Error: the output could not be written: ${lost.message}\n` : '');
    process.exit(lost ? code || 1 : code);
  };
}
