import { defineCommand, STACK_PATTERNS } from '../command.ts';
import { appFlags, awsFlags, planFlags, selectionFlags } from '../flags/shared.ts';
import { paragraphs } from '../render/layout.ts';
import { planLines, securityLines } from '../render/plan.ts';

export const diffCommand = defineCommand({
  name: 'diff',
  summary: 'show what a deploy would change',
  operands: STACK_PATTERNS,
  flags: {
    ...selectionFlags,
    fail: { help: 'exit 1 if there are changes' },
    securityOnly: { help: 'only changes to permissions and network rules' },
    quiet: { short: 'q', help: 'say nothing of stacks without changes' },
    ...planFlags,
    ...appFlags,
    ...awsFlags,
  },
  examples: {
    diff: 'every top-level stack',
    'diff "Prod/*" --fail': 'check that a stage is up to date',
  },
  async run({ fail, securityOnly, quiet, ...values }, { common, operands, width }) {
    const { diff } = await import('../../actions/diff.ts');
    const result = await diff({ ...values, ...common, stacks: operands, tableWidth: width });
    const changed = securityOnly ? result.securityChanges !== undefined : result.changed;
    const plan = securityOnly ? [] : planLines(result.plan, { width, properties: true, unchanged: !quiet });
    return {
      exitCode: fail && changed ? 1 : 0,
      data: result,
      summary: securityOnly && !changed && !quiet ? [['No changes to permissions or network rules.']] : [],
      output: paragraphs(plan, securityLines(result.securityChanges)),
    };
  },
});
