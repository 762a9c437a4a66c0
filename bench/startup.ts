import { CLI, timedNode } from './processes.ts';
import { plainEnvironment } from './sandbox.ts';
import { median, repeat, rounded, type Section } from './section.ts';

const COMMANDS = [
  { name: 'node -e 0', args: ['-e', '0'] },
  { name: 'crowfly --version', args: [CLI, '--version'] },
  { name: 'crowfly --help', args: [CLI, '--help'] },
];

export const startup: Section = async ({ runs = 21, scratch }) => {
  const place = { env: await plainEnvironment(scratch) };
  const samples = COMMANDS.map((command) => ({ ...command, times: [] as number[] }));
  // In turns, so that a change in the machine's load falls on all alike.
  await repeat(runs, async () => {
    for (const { args, times } of samples) times.push((await timedNode(args, place)).cpu);
  });
  const bare = median(samples[0]?.times ?? []);
  const rows = samples.map(({ name, times }) => ({
    Command: `\`${name}\``,
    'CPU (ms)': Math.round(median(times)),
    'Times bare Node': rounded(median(times) / bare),
  }));
  return { title: 'Start-up', runs, rows };
};
