import { createReadStream, type ReadStream } from 'node:fs';
import { lstat, readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { checkSize } from '../core/size-limits.ts';
import { type Body, bodyOfStream } from './body.ts';

interface Entry {
  /** Its path in the archive. */
  readonly name: string;
  readonly file: string;
  readonly mode: number;
  readonly size: number;
}

const totalOf = (entries: readonly Entry[]) => entries.reduce((total, { size }) => total + size, 0);

/** Of the files that a zip of it would hold, uncompressed. */
export const sizeOfDirectory = async (directory: string) => totalOf(await filesIn(directory, '', []));

/** The same files, names and modes always give the same bytes. Symbolic links are followed. */
export async function zipDirectory(directory: string, signal?: AbortSignal): Promise<Body> {
  const [{ default: yazl }, entries] = await Promise.all([import('yazl'), filesIn(directory, '', [])]);
  signal?.throwIfAborted();
  checkSize('asset', totalOf(entries), directory);
  const zip = new yazl.ZipFile();
  const output = zip.outputStream as Readable;
  const fail = (error: Error) => output.destroy(error);
  const abort = () => fail(new Error('aborted'));
  // DOS timestamps are in local time, so a local date is the one that reads the same in every zone.
  const timestamp = { mtime: new Date(1980, 0, 1), forceDosTimestamp: true };
  let reading: ReadStream | undefined;

  zip.on('error', fail);
  // A failure is met by reading the stream; this keeps one that comes between two reads from being fatal.
  output.on('error', () => {});
  signal?.addEventListener('abort', abort);
  try {
    for (const { name, file, mode } of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      zip.addReadStreamLazy(name, { ...timestamp, mode }, (provide) => {
        if (output.destroyed) return;
        reading = createReadStream(file).on('error', fail);
        provide(null, reading);
      });
    }
    zip.end();
    return await bodyOfStream(output);
  } finally {
    signal?.removeEventListener('abort', abort);
    output.destroy();
    reading?.destroy();
  }
}

async function filesIn(directory: string, prefix: string, enclosing: readonly string[]): Promise<Entry[]> {
  const identity = await realpath(directory);
  if (enclosing.includes(identity)) throw new Error(`${directory} is a symbolic link to a directory that contains it`);

  const found = (await readdir(directory)).map(async (base): Promise<Entry[]> => {
    const [file, name] = [join(directory, base), prefix + base];
    const stats = await statOfTarget(file);
    if (stats.isDirectory()) return filesIn(file, `${name}/`, [...enclosing, identity]);
    if (!stats.isFile()) throw new Error(`${file} is neither a file nor a directory`);
    if (name.includes('\\')) throw new Error(`${file} has a backslash in its name, which a zip reads as a separator`);
    return [{ name, file, mode: stats.mode, size: stats.size }];
  });
  return (await Promise.all(found)).flat();
}

async function statOfTarget(file: string) {
  try {
    return await stat(file);
  } catch (error) {
    if (!(await lstat(file)).isSymbolicLink()) throw error;
    throw new Error(`${file} is a symbolic link that leads to no file`, { cause: error });
  }
}
