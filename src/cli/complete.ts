// What a shell offers for the word under the cursor, from the table of commands.
import { unique } from '../core/collections.ts';
import { commands } from './commands/index.ts';
import { dashed, type Flags, shownSpellings } from './flags/flag.ts';
import { outputFlags } from './flags/shared.ts';
import { findCommand } from './parse.ts';

const EVERY_FLAG = [outputFlags, ...commands.map(({ flags }) => flags)];

function flagSpelled(spelling: string | undefined, tables: readonly Flags[]) {
  return tables
    .flatMap((table) => Object.entries(table))
    .find(([key, { short }]) => spelling === `--${dashed(key)}` || (short && spelling === `-${short}`))?.[1];
}

function candidates(before: readonly string[], current: string): readonly string[] {
  const words = before.filter((word, i) => !word.startsWith('-') && !flagSpelled(before[i - 1], EVERY_FLAG)?.takes);
  if (words[0] === 'help') words.shift();
  const command = findCommand(words);
  const tables = command ? [command.flags, outputFlags] : EVERY_FLAG;

  const [, assigned] = /^(--[^=]+)=/.exec(current) ?? [];
  const reader = flagSpelled(current.startsWith('-') ? assigned : before.at(-1), tables)?.takes;
  if (reader) return (reader.choices ?? []).map((choice) => (assigned ? `${assigned}=${choice}` : choice));
  if (current.startsWith('-')) return [...(command ? tables.flatMap(shownSpellings) : ['--version']), '--help'];
  if (command) return command.operands?.choices ?? [];
  const names = commands.map(({ name }) => name.split(' '));
  return names.flatMap((name) => (words.every((word, i) => word === name[i]) && name[words.length]) || []);
}

/** `line` is the arguments up to the cursor. Bash gives the `=` of `--flag=value` as a word of its own. */
export function completions(line: readonly string[]): string[] {
  const current = (line.at(-1) ?? '').replace(/^=$/, '');
  const before = line.slice(0, -1).filter((word) => word !== '=');
  return unique(candidates(before, current).filter((candidate) => candidate.startsWith(current)));
}
