import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { checkSize } from '../core/size-limits.ts';

/** Bytes that can be sent more than once. */
export interface Body {
  readonly size: number;
  /** From the start, on every call. */
  body(): Buffer | Readable;
  dispose(): Promise<void>;
}

const MEMORY_LIMIT = 4 * 1024 * 1024;

const inMemory = (bytes: Buffer): Body => ({ size: bytes.length, body: () => bytes, dispose: async () => {} });

/** `cleanUp` runs on disposal, once the file is no longer being read. */
function onDisk(file: string, size: number, cleanUp?: () => Promise<void>): Body {
  const streams: Readable[] = [];
  return {
    size,
    body() {
      const stream = createReadStream(file);
      streams.push(stream);
      return stream;
    },
    async dispose() {
      const open = streams.filter((stream) => !stream.closed);
      await Promise.all(open.map((stream) => new Promise((closed) => stream.once('close', closed).destroy())));
      await cleanUp?.();
    },
  };
}

export async function bodyOfFile(file: string): Promise<Body> {
  const stats = await stat(file);
  if (!stats.isFile()) throw new Error(`${file} is not a file`);
  checkSize('asset', stats.size, file);
  return stats.size > MEMORY_LIMIT ? onDisk(file, stats.size) : inMemory(await readFile(file));
}

/** Drains `source` into memory or, once it proves large, into a temporary file. */
export async function bodyOfStream(source: Readable): Promise<Body> {
  const head: Buffer[] = [];
  let size = 0;
  for await (const chunk of source.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    head.push(chunk);
    size += chunk.length;
    if (size > MEMORY_LIMIT) break;
  }
  if (size <= MEMORY_LIMIT) return inMemory(Buffer.concat(head));

  const directory = await mkdtemp(join(tmpdir(), 'crowfly-asset-'));
  const file = join(directory, 'body');
  const remove = () => rm(directory, { recursive: true, force: true });
  try {
    await pipeline(async function* () {
      yield* head.splice(0);
      yield* source;
    }, createWriteStream(file));
    return onDisk(file, (await stat(file)).size, remove);
  } catch (error) {
    await remove();
    throw error;
  }
}
