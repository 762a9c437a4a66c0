import { addAbortSignal, type Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { readJsonText } from '../../app/json-file.ts';

const EVENT = { name: 'the event', next: 'Give --event a file of JSON, or - to read it from standard input.' };

/** As it is written, so that no number loses digits. */
export async function readEvent(file: string | undefined, stdin: Readable, signal?: AbortSignal): Promise<string> {
  if (file === undefined) return '{}';
  if (file !== '-') return readJsonText(file, EVENT);
  const bytes = await buffer(signal ? addAbortSignal(signal, stdin) : stdin).finally(() => signal?.throwIfAborted());
  return readJsonText('standard input', EVENT, bytes);
}
