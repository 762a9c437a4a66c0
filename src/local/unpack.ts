import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { type Entry, fromBuffer, type Options, type ZipFile } from 'yauzl';
import { allFinished, chunks, unique } from '../core/collections.ts';

const FILE_TYPE = 0o170000;
const SYMBOLIC_LINK = 0o120000;
const FILES_AT_ONCE = 32;

const modeOf = (entry: Entry) => entry.externalFileAttributes >>> 16;
const isLink = (entry: Entry) => (modeOf(entry) & FILE_TYPE) === SYMBOLIC_LINK;

/** yauzl refuses names that are absolute or hold `..`. */
async function entriesOf(archive: Buffer) {
  const zip = await promisify<Buffer, Options, ZipFile>(fromBuffer)(archive, { autoClose: false });
  const entries: Entry[] = [];
  await new Promise((resolve, reject) => {
    zip.on('entry', (entry: Entry) => entries.push(entry));
    zip.on('end', resolve).on('error', reject);
  });
  const read = (entry: Entry) =>
    new Promise<Buffer>((resolve, reject) => {
      zip.openReadStream(entry, (error, stream) => (error ? reject(error) : resolve(buffer(stream))));
    });
  return entries.map((entry) => ({ entry, read: () => read(entry) }));
}

/** Unpacks zip archives into one folder. Where two hold the same file, the later wins, as among Lambda's layers. */
export async function unpack(archives: readonly Buffer[], folder: string): Promise<void> {
  const all = (await Promise.all(archives.map(entriesOf))).flat();
  const files = [...new Map(all.map((file) => [join(folder, file.entry.fileName), file]))];
  const isFolder = ({ fileName }: Entry) => fileName.endsWith('/');
  const folders = files.map(([path, { entry }]) => (isFolder(entry) ? path : dirname(path)));
  for (const path of unique([folder, ...folders])) await mkdir(path, { recursive: true });

  const plain = files.filter(([, { entry }]) => !isFolder(entry) && !isLink(entry));
  for (const batch of chunks(plain, FILES_AT_ONCE)) {
    await allFinished(
      batch.map(async ([path, { entry, read }]) =>
        writeFile(path, await read(), { mode: modeOf(entry) & 0o111 ? 0o755 : 0o644 }),
      ),
    );
  }
  // Links come last, and replace no folder, so that nothing is written through one.
  for (const [path, { read }] of files.filter(([, { entry }]) => isLink(entry))) await symlink(await read(), path);
}
