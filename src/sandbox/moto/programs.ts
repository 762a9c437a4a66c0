import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { MINUTE } from '../../core/clock.ts';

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

export const lastLine = (text: string) => text.trim().split(/\r?\n/).at(-1) ?? '';

/** Runs a program without a shell and returns what it printed. Rejects with the end of its complaint. */
export function runProgram(program: string, args: readonly string[], env: NodeJS.ProcessEnv): Promise<string> {
  const options = { env, timeout: 20 * MINUTE, maxBuffer: 2 ** 26, windowsHide: true };
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (error) reject(new Error(lastLine(stderr) || lastLine(stdout) || error.message, { cause: error }));
      else resolve(stdout);
    });
    child.stdin?.end();
  });
}
