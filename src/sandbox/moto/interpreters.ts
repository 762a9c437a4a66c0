import { readFile, realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { findProgram, isProgram, isWindows, runProgram } from './programs.ts';

/**
 * An interpreter named by a script's `#!` line, by the `exec` line that installers write when the path is long or
 * has spaces, or by the `#!` line inside a Windows launcher.
 */
const NAMED_INTERPRETER = /(?:#!|'''exec' )["']?((?:\/|[A-Za-z]:\\)[^\0\r\n"']*[/\\]python[\d.]*(?:\.exe)?)/g;

/** The Python interpreters that may stand behind a `moto_server` program, likeliest first. */
export async function interpretersOf(program: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const script = await behindShim(await realpath(program), env);
  const named = [...(await readFile(script, 'utf8')).matchAll(NAMED_INTERPRETER)].map((match) => match[1]);
  const folder = dirname(script);
  const beside = isWindows
    ? [join(folder, 'python.exe'), join(dirname(folder), 'python.exe')]
    : [join(folder, 'python3'), join(folder, 'python')];
  const candidates = new Set([...named, ...beside, findProgram('python3', env), findProgram('python', env)]);
  return [...candidates].filter((path) => path !== undefined).filter(isProgram);
}

/** Version managers put a stand-in on PATH, and can say which program it runs. */
async function behindShim(program: string, env: NodeJS.ProcessEnv): Promise<string> {
  const name = basename(program);
  const manager = /\b(pyenv|asdf)"? exec /.exec(await readFile(program, 'latin1'))?.[1];
  const managerProgram = name === 'mise' ? program : manager && findProgram(manager, env);
  if (!managerProgram) return program;
  const target = await runProgram(managerProgram, ['which', 'moto_server'], { env }).catch(() => '');
  return isProgram(target.trim()) ? target.trim() : program;
}
