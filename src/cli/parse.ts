import { createRequire } from 'node:module';
import { Command as Parser, CommanderError, Option } from 'commander';
import { didYouMean } from '../core/nearest.ts';
import type { Command } from './command.ts';
import { commands } from './commands/index.ts';
import { cdkFlagsOf, reviewCdkFlags } from './flags/cdk-flags.ts';
import { dashed, usageError, type Flag, type Flags, type Values } from './flags/flag.ts';
import { limitFlags } from './flags/limits.ts';
import { respell, type Respelled } from './flags/respell.ts';
import { appFlags, approvalFlags, awsFlags, outputFlags } from './flags/shared.ts';

export type SharedValues = Values<typeof outputFlags & typeof awsFlags & typeof approvalFlags>;

export interface Invocation {
  readonly command: Command;
  readonly values: SharedValues;
  readonly operands: readonly string[];
  /** About flags that are ignored. */
  readonly notices: readonly string[];
}

/** A command to run, or the help or version to print. */
export type Request = Invocation | { readonly text: string };

const BUILT_IN_FLAGS = { help: { short: 'h' }, version: {} } satisfies Flags;

const HELP_GROUPS = { 'Limits:': limitFlags, 'App:': appFlags, 'AWS:': awsFlags, 'Output:': outputFlags };

const COMMAND_GROUPS: Readonly<Record<string, string>> = {
  sandbox: 'run a local AWS: start, stop, status, env',
  state: 'work on deployed stacks without the app: list, show, resources, destroy, orphan',
};

const EXAMPLES = {
  'deploy --sandbox': 'try the app in a local AWS',
  diff: 'see what a deploy would change',
  'deploy --all --yes': 'deploy every stack, without asking',
  'deploy --help': "see a command's flags",
};

const flagsOf = (command: Command): Flags => ({ ...command.flags, ...outputFlags, ...cdkFlagsOf(command.name) });

function examplesText(examples: Readonly<Record<string, string>>): string {
  const width = Math.max(...Object.keys(examples).map((line) => line.length));
  const lines = Object.entries(examples).map(([line, what]) => `  crowfly ${line.padEnd(width)}  # ${what}`);
  return ['', 'Examples:', ...lines].join('\n');
}

function optionsFor(key: string, flag: Flag): Option[] {
  const { help, short, takes, onByDefault = false } = flag;
  const name = dashed(key);
  const [group = 'Flags:'] = Object.entries<Flags>(HELP_GROUPS).find(([, flags]) => flags[key] === flag) ?? [];
  const option = (syntax: string, shown: boolean) =>
    new Option(syntax, help).helpGroup(group).hideHelp(!help || !shown);
  const spelled = `${short ? `-${short}, ` : ''}--${onByDefault ? 'no-' : ''}${name}`;
  // With the positive form declared first, commander gives a switch no default, and the library's applies.
  if (onByDefault) return [option(`--${name}`, false), option(spelled, true)];
  // Commander would make it the negative of the flag without the prefix.
  if (name.startsWith('no-')) return [Object.assign(option(spelled, true), { negate: false })];
  if (!takes) return [option(spelled, true), option(`--no-${name}`, false)];
  const read = (text: string, previous: unknown) => takes.read(text, `--${name}`, previous);
  return [option(`${spelled} <${takes.placeholder}>`, true).argParser(read)];
}

/** Declares every command, and the flags of the chosen one. */
function buildParser(chosen: Command | undefined, print: (text: string) => void): { root: Parser; leaf: Parser } {
  const root = new Parser('crowfly')
    .description('Deploy an unchanged AWS CDK app straight through the AWS APIs, without CloudFormation.')
    .usage('<command> [flags]')
    .optionsGroup('Flags:')
    .option('--version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .helpCommand(false)
    .addHelpText('after', examplesText(EXAMPLES))
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({ writeOut: print, outputError: () => {} })
    .exitOverride();
  let leaf = root;
  for (const command of commands) {
    const [name = '', groupName] = command.name.split(' ').reverse();
    const group = groupName && (root.commands.find((known) => known.name() === groupName) ?? root.command(groupName));
    if (group)
      group
        .description(COMMAND_GROUPS[group.name()] ?? '')
        .usage('<command> [flags]')
        .helpCommand(false);
    const parser = (group || root).command(name).description(command.summary);
    if (command !== chosen) continue;
    leaf = parser.usage(`${command.operands ? `[${command.operands.name}...] ` : ''}[flags]`);
    if (command.alias) parser.alias(command.alias);
    if (command.operands) parser.argument(`[${command.operands.name}...]`, command.operands.help);
    for (const [key, flag] of Object.entries(flagsOf(command))) {
      for (const option of optionsFor(key, flag)) parser.addOption(option);
    }
    parser.addHelpText('after', examplesText(command.examples));
  }
  return { root, leaf };
}

function findCommand([first, second]: readonly string[]): Command | undefined {
  return commands.find(({ name, alias }) =>
    [name, alias].some((n) => n && (n === first || n === `${first} ${second}`)),
  );
}

function unknownCommand([first = '', second]: readonly string[]): Error {
  const names = commands.map(({ name }) => name.split(' '));
  const inGroup = names.flatMap(([group, name]) => (group === first && name ? [name] : []));
  if (inGroup.length === 0) {
    const suggestion = didYouMean(first, new Set(names.map(([name = '']) => name)));
    return usageError(`unknown command "${first}"`, `${suggestion}See \`crowfly --help\`.`);
  }
  const summary = second ? `unknown command "${first} ${second}"` : `${first} needs a command`;
  return usageError(summary, `${didYouMean(second ?? '', inGroup)}Use one of ${inGroup.join(', ')}.`);
}

function usageErrorFrom({ code, message }: CommanderError, command: Command): Error {
  const next = `see \`crowfly ${command.name} --help\`.`;
  if (code === 'commander.excessArguments') return usageError(`${command.name} takes no arguments`, next);
  const [, flag] = /^error: unknown option '([^'=]*)/.exec(message) ?? [];
  return usageError(flag ? `${command.name} has no flag ${flag}` : message.replace(/^error: /, ''), next);
}

function version(): string {
  return (createRequire(import.meta.url)('crowfly/package.json') as { version: string }).version;
}

/** Two commands can mean different things by one spelling, and then the chosen command's meaning holds. */
function respellForCommand(argv: readonly string[]): Respelled {
  const tables = [BUILT_IN_FLAGS, ...commands.map(flagsOf)];
  const chosen = findCommand(argv) ?? findCommand(respell(argv, tables).words);
  return respell(argv, chosen ? [...tables, flagsOf(chosen)] : tables);
}

export function parse(argv: readonly string[]): Request {
  const { words: given, flags, literals } = respellForCommand(argv);
  if (flags.includes('--version')) return { text: `${version()}\n` };
  const words = given[0] === 'help' ? given.slice(1) : given;
  const wantsHelp = flags.includes('--help') || words.length < given.length || argv.length === 0;
  const command = findCommand(words);
  let text = '';
  const { root, leaf } = buildParser(command, (part) => (text += part));
  if (wantsHelp) {
    const subject = command ? leaf : words[0] ? root.commands.find((group) => group.name() === words[0]) : root;
    if (!subject) throw unknownCommand(words);
    subject.outputHelp();
    return { text };
  }
  if (words.length === 0) throw usageError('no command was given', 'see `crowfly --help`.');
  if (!command) throw unknownCommand(words);
  try {
    leaf.parse([...flags, '--', ...words.slice(command.name.split(' ').length), ...literals], { from: 'user' });
  } catch (error) {
    throw error instanceof CommanderError ? usageErrorFrom(error, command) : error;
  }
  const notices = reviewCdkFlags(command.name, leaf.opts());
  const ignored = cdkFlagsOf(command.name);
  const values = Object.fromEntries(Object.entries(leaf.opts()).filter(([name]) => !(name in ignored)));
  return { command, values, operands: leaf.args, notices };
}
