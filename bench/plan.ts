// The cost of `deploy --dry-run` as an app grows, from process start to exit.
import { join } from 'node:path';
import { STACKS, synthesizeLargeApp } from './large-app.ts';
import { CLI, crowfly, type Place, timedNode } from './processes.ts';
import { withSandbox } from './sandbox.ts';
import { median, note, repeat, rounded, seconds, type Section } from './section.ts';

const SIZES = [500, 5000];

const REPORT_MEMORY = `data:text/javascript,process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))`;

/** `expected` is the plan's last line. */
async function measure(assembly: string, expected: string, runs: number, place: Place) {
  const samples = await repeat(runs, async () => {
    const args = ['--import', REPORT_MEMORY, CLI, 'deploy', '--app', assembly, '--all', '--dry-run'];
    const { cpu, stdout, stderr } = await timedNode(args, place);
    if (!stdout.split('\n').includes(expected))
      throw new Error(`the plan does not say "${expected}":\n${stdout.slice(-500)}`);
    return { cpu, kilobytes: Number(/^peak (\d+)$/m.exec(stderr)?.[1]) };
  });
  return { cpu: median(samples.map(({ cpu }) => cpu)), kilobytes: median(samples.map(({ kilobytes }) => kilobytes)) };
}

export const plan: Section = async ({ runs = 5, scratch }) => {
  const results = [];
  for (const size of SIZES) {
    const [original, edited] = [join(scratch, `plan-${size}`), join(scratch, `plan-${size}-edited`)];
    synthesizeLargeApp(original, size, false);
    synthesizeLargeApp(edited, size, true);
    const both = await withSandbox({ scratch, timeScale: 0 }, async ({ env }) => {
      const place = { env, cwd: scratch };
      const first = await measure(original, `${size} to create`, runs, place);
      note(`  deploying ${size} resources, for their state`);
      await crowfly(['deploy', '--app', original, '--all', '--yes'], place);
      const later = await measure(edited, `${STACKS} to update`, runs, place);
      return [
        { name: 'First', size, ...first },
        { name: `${STACKS} edits`, size, ...later },
      ];
    });
    results.push(...both);
  }
  const rows = results.map(({ name, size, cpu, kilobytes }, _, all) => ({
    Plan: name,
    Resources: size,
    'CPU (s)': seconds(cpu),
    'Times the smallest': rounded(cpu / (all.find((other) => other.name === name)?.cpu ?? NaN)),
    'Peak memory (MB)': Math.round(kilobytes / 1024),
  }));
  return { title: `Planning ${STACKS} stacks`, runs, rows };
};
