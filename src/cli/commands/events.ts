import { defineCommand } from '../command.ts';
import { DEPLOYED_STACKS, deployedFlags } from '../flags/deployed.ts';
import { count } from '../flags/readers.ts';

export const eventsCommand = defineCommand({
  name: 'events',
  summary: 'print the latest runs that changed stacks, destroyed ones too',
  operands: DEPLOYED_STACKS,
  printsDocument: true,
  flags: {
    last: { takes: count, help: 'only this many runs of each stack' },
    long: { short: 'l', help: "list each run's steps" },
    ...deployedFlags,
  },
  examples: {
    'events Shop': 'who ran what, and how it ended',
    'events Shop --last 1 -l': 'the last run, step by step',
  },
  async run({ long, ...values }, { common, operands }) {
    const { events } = await import('../../actions/events.ts');
    const { historyLines } = await import('../render/history.ts');
    const stacks = await events({ ...values, ...common, stacks: operands });
    const summary = stacks.length === 0 ? [['No run is on record.']] : [];
    return { data: { stacks }, summary, output: historyLines(stacks, long) };
  },
});
