import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { MINUTE } from '../../core/clock.ts';

export interface ProgramOptions {
  readonly env: NodeJS.ProcessEnv;
  /** Ends the program. */
  readonly signal?: AbortSignal;
}

export const isWindows = process.platform === 'win32';

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The first program of that name on PATH. */
export function findProgram(name: string, env: NodeJS.ProcessEnv): string | undefined {
  const path = env.PATH ?? env.Path ?? '';
  return path
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, isWindows ? `${name}.exe` : name))
    .find(isProgram);
}

export const lastLines = (text: string, count: number) =>
  text
    .trim()
    .split(/\s*\n\s*/)
    .slice(-count)
    .join(' ');

/** Runs a program without a shell and returns what it printed. Rejects with the end of its complaint. */
export function runProgram(
  program: string,
  args: readonly string[],
  { env, signal }: ProgramOptions,
  input?: string,
): Promise<string> {
  const options = { env, signal, timeout: 20 * MINUTE, maxBuffer: 2 ** 26, windowsHide: true };
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (error) reject(new Error(lastLines(stderr, 3) || lastLines(stdout, 3) || error.message, { cause: error }));
      else resolve(stdout);
    });
    // A program that ends without reading its input says why by itself.
    child.stdin?.on('error', () => {}).end(input);
  });
}
