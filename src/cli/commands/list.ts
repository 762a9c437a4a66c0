import { defineCommand, STACK_PATTERNS } from '../command.ts';
import { appFlags, awsFlags } from '../flags/shared.ts';
import { stackListData, stackListLines } from '../render/stack-list.ts';

export const listCommand = defineCommand({
  name: 'list',
  alias: 'ls',
  summary: "list the app's stacks",
  operands: STACK_PATTERNS,
  printsDocument: true,
  flags: {
    long: { short: 'l', help: "show each stack's name and environment" },
    showDependencies: { short: 'd', help: 'show what each stack depends on' },
    ...appFlags,
    ...awsFlags,
  },
  examples: {
    'list -ld': 'with environments and dependencies',
    'list "Prod/*" --json': 'one stage, for a script',
  },
  async run({ long, showDependencies, ...values }, { common, operands }) {
    const { list } = await import('../../actions/list.ts');
    const stacks = await list({ ...values, ...common, stacks: operands });
    return { data: stackListData(stacks), output: stackListLines(stacks, { long, showDependencies }) };
  },
});
