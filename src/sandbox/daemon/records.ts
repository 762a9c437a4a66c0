import { linkSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as v from 'valibot';
import { cacheDirectory } from '../../core/cache-directory.ts';

// Records are numbered, and the highest is current. A daemon takes over from a dead one by creating the next number,
// which only one can do. Nothing is locked, so nothing stays locked after a crash.

const DaemonRecord = v.object({ id: v.string(), pid: v.number(), controlPort: v.number() });
export type DaemonRecord = v.InferOutput<typeof DaemonRecord>;

export const sandboxFolder = (env: NodeJS.ProcessEnv) => resolve(cacheDirectory(env), 'sandbox');
/** Names the folder in which the sandbox was last asked for. */
export const projectFile = (folder: string) => join(folder, 'project');
export const logFile = (folder: string) => join(folder, 'daemon.log');
const recordFile = (folder: string, number: number) => join(folder, `daemon-${number}.json`);

export const hasCode = (error: unknown, code: string) =>
  error instanceof Error && 'code' in error && error.code === code;

export function makeFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}

function numbersIn(folder: string): number[] {
  try {
    return readdirSync(folder).flatMap((name) => /^daemon-(\d+)\.json$/.exec(name)?.slice(1).map(Number) ?? []);
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return [];
    throw error;
  }
}

/** The current record, which may be a dead daemon's. One that cannot be understood has only its number. */
export function currentRecord(folder: string): { number: number; record?: DaemonRecord } {
  const number = Math.max(0, ...numbersIn(folder));
  if (number === 0) return { number };
  try {
    const text = readFileSync(recordFile(folder, number), 'utf8');
    const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), DaemonRecord), text);
    return { number, record: parsed.success ? parsed.output : undefined };
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
    // A successor has just tidied it away.
    return numbersIn(folder).includes(number) ? { number } : currentRecord(folder);
  }
}

/** Makes `record` the successor of record `previous`. False if another daemon got there first. */
export function succeed(folder: string, previous: number, record: DaemonRecord): boolean {
  const number = previous + 1;
  const draft = join(folder, `${record.id}.draft`);
  writeFileSync(draft, JSON.stringify(record), { mode: 0o600 });
  try {
    // Unlike a rename, a link never replaces; unlike a write, it appears whole.
    linkSync(draft, recordFile(folder, number));
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  } finally {
    rmSync(draft);
  }
  const numbers = numbersIn(folder);
  if (numbers.some((other) => other > number)) return false;
  for (const older of numbers.filter((other) => other < number)) rmSync(recordFile(folder, older), { force: true });
  return true;
}
