import { defineCommand, STACK_PATTERNS } from '../command.ts';
import { choice } from '../flags/readers.ts';
import { appFlags, awsFlags, planFlags, selectionFlags } from '../flags/shared.ts';
import { paragraphs } from '../render/layout.ts';
import { COMMENT_WIDTH, planComment } from '../render/plan-comment.ts';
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
    format: { takes: choice('text', 'markdown'), help: 'text (default), or markdown for a pull request' },
    ...planFlags,
    ...appFlags,
    ...awsFlags,
  },
  examples: {
    diff: 'every top-level stack',
    'diff "Prod/*" --fail': 'check that a stage is up to date',
    'diff --format markdown > comment.md': 'a comment for a pull request',
  },
  async run({ fail, securityOnly, quiet, format, ...values }, { common, operands, width }) {
    const { diff } = await import('../../actions/diff.ts');
    const tableWidth = format === 'markdown' ? COMMENT_WIDTH : width;
    const result = await diff({ ...values, ...common, stacks: operands, tableWidth });
    const changed = securityOnly ? result.securityChanges !== undefined : result.changed;
    const exitCode = fail && changed ? 1 : 0;
    if (format === 'markdown') {
      const lines = planComment(result, { securityOnly });
      return { exitCode, data: { ...result, markdown: lines.join('\n') }, output: lines.map((line) => [line]) };
    }
    const plan = securityOnly ? [] : planLines(result.plan, { width, properties: true, unchanged: !quiet });
    return {
      exitCode,
      data: result,
      summary: securityOnly && !changed && !quiet ? [['No changes to permissions or network rules.']] : [],
      output: paragraphs(plan, securityLines(result.securityChanges)),
    };
  },
});
