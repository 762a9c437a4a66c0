// What a synthesis left out, noted beside its assembly for whoever passes that directory as --app later.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as v from 'valibot';
import { statOf } from './app-command.ts';
import { MANIFEST_FILE, SYNTHESIZE_AGAIN } from './assembly-formats.ts';
import { readOptionalJsonFile } from './json-file.ts';

export interface Shortcuts {
  readonly bundling: readonly string[];
  /** Validation was put off until a deploy needs it, and not refused by the user. */
  readonly validationDeferred: boolean;
}

const FILE = 'crowfly-shortcuts.json';
const FORMAT = {
  name: "crowfly's note on the assembly",
  schema: v.object({ manifestTime: v.number(), bundling: v.array(v.string()), validationDeferred: v.boolean() }),
  next: SYNTHESIZE_AGAIN,
};

const manifestTime = (directory: string) => statOf(join(directory, MANIFEST_FILE))?.mtimeMs;

export const noteShortcuts = (directory: string, shortcuts: Shortcuts) =>
  writeFile(join(directory, FILE), JSON.stringify({ ...shortcuts, manifestTime: manifestTime(directory) }));

/** Undefined if another tool has written the assembly since. */
export async function readShortcuts(directory: string): Promise<Shortcuts | undefined> {
  const note = await readOptionalJsonFile(join(directory, FILE), FORMAT);
  return note?.manifestTime === manifestTime(directory) ? note : undefined;
}
