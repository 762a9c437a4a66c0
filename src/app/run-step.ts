import { isAbsolute, relative } from 'node:path';
import { CrowflyError, messageOf, type Problem } from '../core/errors.ts';
import type { Crash } from './crash.ts';
import { type Exit, runInShell, type Stream } from './shell.ts';
import { TraceFilter } from './trace-filter.ts';

/** One of the user's own commands, named by its key in cdk.json. */
export interface Step {
  readonly setting: 'app' | 'build';
  readonly command: string;
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  /** Passes all output on, stack traces included. */
  readonly debug?: boolean;
  readonly signal?: AbortSignal;
  readonly onOutput: (stream: Stream, line: string) => void;
}

const SHELL_REFUSALS = new Map([
  [126, 'The shell found the program but could not run it.'],
  [127, 'The shell could not find the program.'],
]);

export async function runStep(step: Step): Promise<void> {
  const { command, cwd, env, signal, debug, onOutput } = step;
  const filterOf = (stream: Stream) => new TraceFilter((line) => debug || onOutput(stream, line));
  const filters = { stdout: filterOf('stdout'), stderr: filterOf('stderr') };
  const onLine = (stream: Stream, line: string) => {
    if (debug) onOutput(stream, line);
    filters[stream].push(line);
  };

  const exit = await runInShell(command, { cwd, env, signal, onLine }).catch((error: unknown) => {
    signal?.throwIfAborted();
    throw new CrowflyError(couldNotStart(step, messageOf(error)), { cause: error });
  });
  const failed = exit.code !== 0;
  const [crash, crashOnStdout] = [filters.stderr.end(failed), filters.stdout.end(failed)];
  if (!failed) return;
  const thrown = crash ?? crashOnStdout;
  throw new CrowflyError(thrown?.message[0] ? threw(step, thrown) : exited(step, exit));
}

const nameOf = ({ setting }: Step) => (setting === 'app' ? 'the app' : 'the build command');

function couldNotStart(step: Step, reason: string): Problem {
  return {
    code: `${step.setting}-not-started`,
    summary: `${nameOf(step)} could not be started`,
    detail: `${reason}\nCommand: ${step.command}`,
    next: `Install the project's dependencies, or correct --${step.setting} or "${step.setting}" in cdk.json.`,
  };
}

function exited(step: Step, { code, signal }: Exit): Problem {
  const refusal = code === null ? undefined : SHELL_REFUSALS.get(code);
  if (refusal) return couldNotStart(step, refusal);
  return {
    code: `${step.setting}-failed`,
    summary: `${nameOf(step)} ${signal ? `was ended by ${signal}` : `exited with code ${code}`}`,
    detail: `Command: ${step.command}`,
    next: 'Fix what its output reports, or run the command by itself to learn more.',
  };
}

function threw(step: Step, { message: [headline, ...rest], constructPath, source }: Crash): Problem {
  const place = source && `${shortened(source.file, step.cwd)}:${source.line}`;
  return {
    code: `${step.setting}-failed`,
    summary: `${nameOf(step)} failed: ${headline}`,
    at: constructPath && place ? `${constructPath} (${place})` : (constructPath ?? place),
    detail: rest.join('\n') || undefined,
    next: step.debug ? 'Fix the error.' : 'Fix the error. --debug shows its stack trace.',
  };
}

function shortened(file: string, cwd: string): string {
  const path = isAbsolute(file) ? relative(cwd, file) : file;
  return path.startsWith('..') ? file : path;
}
