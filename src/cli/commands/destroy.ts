import { defineCommand, STACK_PATTERNS } from '../command.ts';
import { limitFlags, withLimits } from '../flags/limits.ts';
import { appFlags, approvalFlags, awsFlags, deletionFlags, selectionFlags } from '../flags/shared.ts';
import { outcomeResult } from './outcome-result.ts';

export const destroyCommand = defineCommand({
  name: 'destroy',
  summary: 'delete stacks, and those that depend on them',
  operands: STACK_PATTERNS,
  changesResources: true,
  flags: {
    ...selectionFlags,
    ...approvalFlags,
    force: { short: 'f', help: 'the same as --yes' },
    ...deletionFlags,
    ...limitFlags,
    ...appFlags,
    ...awsFlags,
  },
  examples: {
    'destroy Shop --dry-run': 'what would go, and what would stay',
    'destroy --all --yes': 'everything, without asking',
  },
  async run({ force, ...values }, context) {
    const options = withLimits({ ...values, yes: values.yes || force }, context.env);
    const { destroy } = await import('../../actions/destroy.ts');
    const outcome = await destroy({ ...options, ...context.common, stacks: context.operands });
    return outcomeResult('destroy', outcome, values, context);
  },
});
