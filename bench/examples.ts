// A first deploy of each example, beside its floor and beside the same engine without its shortcuts.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE, SECOND } from '../src/core/clock.ts';
import { allFinished } from '../src/core/collections.ts';
import { copyOfExample } from './example-copy.ts';
import { floorOf, type Resource } from './floor.ts';
import { crowfly } from './processes.ts';
import { checkReady } from './readiness.ts';
import { type Sandbox, withSandbox } from './sandbox.ts';
import { median, note, repeat, rounded, seconds, type Section, type Settings } from './section.ts';

/** What examples/README.md tells a user to supply. */
const INPUTS: Readonly<Record<string, { flags?: string[]; env?: NodeJS.ProcessEnv }>> = {
  'client-vpn': { flags: ['--parameters', 'Certificate=arn:aws:acm:us-east-1:123456789012:certificate/bench'] },
  'ecs-rollouts': { env: { MIGRATE: 'echo migrated' } },
};

/** A deploy is busy at first, and then mostly waits. Starts are this far apart, so that the busy parts do not meet. */
const STAGGER = 8 * SECOND;

async function prepare(name: string, { scratch, timeScale }: Settings, { env }: Sandbox) {
  const assembly = join(scratch, name);
  const place = { cwd: await copyOfExample(name, scratch), env: { ...env, ...INPUTS[name]?.env } };
  await crowfly(['synth', '--quiet', '--no-validation', '--output', assembly], place);
  const [file, ...others] = (await readdir(assembly)).filter((each) => each.endsWith('.template.json'));
  if (!file || others.length > 0) throw new Error(`${name} must have one template, since a floor is that of one`);
  const { Resources } = JSON.parse(await readFile(join(assembly, file), 'utf8')) as {
    Resources: Record<string, Resource>;
  };
  const { ms, waits } = floorOf(Resources);
  const resources = Object.values(Resources).filter(({ Type }) => Type !== 'AWS::CDK::Metadata');
  return { name, assembly, resources, floor: ms * timeScale, waits, isLong: ms > MINUTE };
}

type Example = Awaited<ReturnType<typeof prepare>>;

function deploy({ name, assembly, resources, floor }: Example, flags: string[], settings: Settings): Promise<number> {
  return withSandbox(settings, async (sandbox) => {
    const args = ['deploy', '--app', assembly, '--all', '--yes', ...flags, ...(INPUTS[name]?.flags ?? [])];
    const { elapsed } = await crowfly(args, { env: sandbox.env, cwd: settings.scratch });
    await checkReady(sandbox, resources);
    if (elapsed < floor) throw new Error(`${name} took ${seconds(elapsed)} s, so ${seconds(floor)} s is no floor`);
    note(`  ${[name, ...flags].join(' ')}: ${seconds(elapsed)} s`);
    return elapsed;
  });
}

export const examples: Section = async (settings) => {
  const { runs = 1, timeScale } = settings;
  const prepared = await withSandbox(settings, async (sandbox) => {
    const all: Example[] = [];
    for (const name of settings.examples) all.push(await prepare(name, settings, sandbox));
    return all.sort((a, b) => b.floor - a.floor);
  });

  let started = 0;
  async function measure(example: Example, flags: string[]): Promise<number> {
    if (example.isLong) await sleep(started++ * STAGGER);
    return median(await repeat(runs, () => deploy(example, flags, settings)));
  }
  async function rowOf(example: Example) {
    const variants = [['--wait-for-ready'], []];
    const [baseline = NaN, time = NaN] = example.isLong
      ? await allFinished(variants.map((flags) => measure(example, flags)))
      : await repeat(variants.length, (i) => measure(example, variants[i] ?? []));
    return {
      Example: example.name,
      Resources: example.resources.length,
      'Floor (s)': seconds(example.floor),
      'crowfly (s)': seconds(time),
      'Times the floor': rounded(time / example.floor),
      'Baseline (s)': seconds(baseline),
      "The floor's chain": example.waits.join(', '),
    };
  }

  const rows = [];
  for (const example of prepared.filter(({ isLong }) => !isLong)) rows.push(await rowOf(example));
  rows.push(...(await allFinished(prepared.filter(({ isLong }) => isLong).map(rowOf))));
  rows.sort((a, b) => a['Floor (s)'] - b['Floor (s)']);
  return { title: `First deploy, at time scale ${timeScale}`, runs, rows };
};
