// Scripts written for `cdk` use the spellings of its parser, yargs: `--force=false`, `--force false`, `-a=app.js`,
// `--requireApproval`, and flags before the command's name. This brings them all to one form, which commander reads.
import { dashed, usageError, type Flags } from './flag.ts';

export interface Respelled {
  /** The command's name and its arguments. */
  readonly words: readonly string[];
  /** Each is `--name`, `--no-name` or `--name=value`. */
  readonly flags: readonly string[];
  /** What came after `--`. */
  readonly literals: readonly string[];
  /** The spellings that no command has. */
  readonly unknown: readonly string[];
}

interface Meaning {
  readonly name: string;
  readonly takesValue: boolean;
  readonly valueIsOptional?: boolean;
  readonly negated?: boolean;
}

function spellingsOf(tables: readonly Flags[]): Map<string, Meaning> {
  const spellings = new Map<string, Meaning>();
  for (const [key, { short, aliases = [], takes, onByDefault }] of tables.flatMap((table) => Object.entries(table))) {
    const meaning = { name: dashed(key), takesValue: takes !== undefined, valueIsOptional: takes?.optional };
    if (short) spellings.set(`-${short}`, { ...meaning, negated: onByDefault });
    for (const long of [meaning.name, key, ...aliases]) {
      spellings.set(`--${long}`, meaning);
      if (!takes) spellings.set(`--no-${long}`, { ...meaning, negated: true });
    }
  }
  return spellings;
}

const isFlag = (argument: string) => /^--?[A-Za-z]/.test(argument);
const isBoolean = (argument?: string) => argument === 'true' || argument === 'false';

/** `-ef` is `-e -f`, and `-ofoo` is `-o=foo`. */
function unbundled(argument: string, spellings: Map<string, Meaning>): string[] | undefined {
  if (!/^-[A-Za-z][^=]/.test(argument)) return undefined;
  const [first, rest] = [argument.slice(0, 2), argument.slice(2)];
  // `-dry-run` is a slip, and must not become `-d -r y-run`.
  if (spellings.has(`-${argument.replace(/=.*/s, '')}`)) return undefined;
  return spellings.get(first)?.takesValue ? [`${first}=${rest}`] : [first, `-${rest}`];
}

/** Takes the flag's value from `rest` if it has one there. */
function respellFlag(spelling: string, attached: string | undefined, meaning: Meaning, rest: string[]): string {
  if (meaning.takesValue) {
    // Or else `-O --dry-run` would deploy for real, and write its outputs to a file of that name.
    const value = attached ?? (isFlag(rest[0] ?? '') ? undefined : rest.shift());
    if (value !== undefined || meaning.valueIsOptional) return `--${meaning.name}=${value ?? ''}`;
    throw usageError(
      `${spelling} needs a value`,
      `give it one; if that starts with a dash, write ${spelling}=<value>.`,
    );
  }
  const value = attached ?? (isBoolean(rest[0]) ? rest.shift() : 'true');
  if (!isBoolean(value)) throw usageError(`${spelling} cannot be "${value}"`, 'give it true, false or no value.');
  return (value === 'true') === !meaning.negated ? `--${meaning.name}` : `--no-${meaning.name}`;
}

/** `tables` holds the flags of every command, since a flag can come before the name of its command. The last wins. */
export function respell(argv: readonly string[], tables: readonly Flags[]): Respelled {
  const spellings = spellingsOf(tables);
  const words: string[] = [];
  const flags: string[] = [];
  const unknown: string[] = [];
  const rest = [...argv];
  for (let argument = rest.shift(); argument !== undefined && argument !== '--'; argument = rest.shift()) {
    const parts = unbundled(argument, spellings);
    const [, spelling = '', attached] = /^([^=]*)(?:=(.*))?$/s.exec(argument) ?? [];
    const meaning = spellings.get(spelling);
    if (parts) rest.unshift(...parts);
    else if (meaning) flags.push(respellFlag(spelling, attached, meaning, rest));
    else if (argument.startsWith('-')) unknown.push(spelling);
    else words.push(argument);
  }
  return { words, flags, literals: rest, unknown };
}
