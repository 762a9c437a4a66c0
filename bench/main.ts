// `npm run bench`. docs/performance.md gives the method.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { messageOf } from '../src/core/errors.ts';
import { examples } from './examples.ts';
import { unchanged, watch } from './inner-loop.ts';
import { plan } from './plan.ts';
import { endProcesses, ROOT } from './processes.ts';
import { markdown, note, type Section, type Table } from './section.ts';
import { startup } from './startup.ts';

const SECTIONS: Readonly<Record<string, Section>> = { startup, unchanged, watch, plan, examples };

const EXAMPLES = readdirSync(join(ROOT, 'examples'), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

const numberThat = (fits: (value: number) => boolean, advice: string) => (text: string) => {
  if (fits(Number(text))) return Number(text);
  throw new InvalidArgumentError(advice);
};
const count = numberThat((value) => Number.isInteger(value) && value > 0, 'Give a whole number above 0.');
const share = numberThat((value) => value > 0 && value <= 1, 'Give a number above 0 and up to 1.');

const command = new Command('npm run bench --')
  .addArgument(new Argument('[sections...]', 'default: all').choices(Object.keys(SECTIONS)))
  .option('--runs <count>', 'how many runs each median is of', count)
  .option('--time-scale <share>', "the sandbox's share of AWS's time", share, 1)
  .addOption(new Option('--examples <names...>', 'default: all').choices(EXAMPLES))
  .option('--json', 'print JSON instead of Markdown')
  .parse();
const options = command.opts<{ runs?: number; timeScale: number; examples?: string[]; json?: boolean }>();

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

const scratch = mkdtempSync(join(tmpdir(), 'crowfly-bench-'));
process.on('exit', () => {
  endProcesses();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const hardware = `${availableParallelism()} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GB`;
const machine = `${hardware}, ${process.platform}, Node ${process.versions.node}`;
if (!options.json) process.stdout.write(`Machine: ${machine}.\n`);

const settings = { runs: options.runs, timeScale: options.timeScale, examples: options.examples ?? EXAMPLES, scratch };
const sections: Record<string, Table | { error: string }> = {};
for (const [name, section] of Object.entries(SECTIONS)) {
  if (command.args.length > 0 && !command.args.includes(name)) continue;
  note(`Measuring ${name}`);
  try {
    const table = await section(settings);
    sections[name] = table;
    if (!options.json) process.stdout.write(`\n${markdown(table)}\n`);
  } catch (error) {
    sections[name] = { error: messageOf(error) };
    note(`${name} failed, and has no figures: ${messageOf(error)}`);
    process.exitCode = 1;
  }
}
if (options.json) process.stdout.write(`${JSON.stringify({ machine, sections }, undefined, 2)}\n`);
