import { type Stats, statSync } from 'node:fs';
import { resolve } from 'node:path';

const LEADING_FILE = /^(?:"([^"]+)"|'([^']+)'|(.+?\.[cm]?js))(?=\s|$)/;

/** Undefined for anything that cannot be looked at: a command line is often not even a possible path. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** The shell command for the `app` setting: the setting itself, unless it starts with a file that a shell cannot run. */
export function commandOf(app: string, cwd: string): string {
  const match = LEADING_FILE.exec(app);
  const name = match ? (match[1] ?? match[2] ?? match[3] ?? '') : app;
  const isScript = /\.[cm]?js$/.test(name);
  if (!isScript && !/\s/.test(name)) return app;

  const file = resolve(cwd, name);
  const stats = statOf(file);
  if (!stats?.isFile()) return app;
  const executable = process.platform !== 'win32' && (stats.mode & 0o111) !== 0;
  const words = isScript && !executable ? [process.execPath, file] : [file];
  return words.map(quote).join(' ') + app.slice(match?.[0].length ?? app.length);
}

const quote = (word: string) => (process.platform === 'win32' ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`);
