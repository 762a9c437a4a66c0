import { defineCommand, STACK_PATTERNS } from '../command.ts';
import { limitFlags, withLimits } from '../flags/limits.ts';
import { text, texts } from '../flags/readers.ts';
import { appFlags, approvalFlags, awsFlags, deletionFlags, planFlags, selectionFlags } from '../flags/shared.ts';
import { outcomeResult } from './outcome-result.ts';
import { applyFlags, runWatch, watchFlags } from './watch.ts';

export const deployCommand = defineCommand({
  name: 'deploy',
  summary: 'create or update stacks',
  operands: STACK_PATTERNS,
  changesResources: true,
  flags: {
    ...selectionFlags,
    ...approvalFlags,
    ...applyFlags,
    allowDataLoss: { help: 'let a replacement or an update delete data' },
    ...planFlags,
    report: { takes: text('file'), help: 'write a timeline of the deploy there, as HTML' },
    force: { short: 'f', help: 'go through unchanged stacks too, and check their assets' },
    wait: { onByDefault: true, help: 'return once AWS has accepted everything, ready or not' },
    revertDrift: { help: 'plan from what AWS has, and so undo changes made by hand' },
    waitForReady: { help: 'start no resource until all that it refers to is ready' },
    skipAssets: { help: 'publish no assets' },
    prune: { help: 'afterwards, destroy the stacks that have left the app' },
    pruneStack: { takes: texts('region/name'), help: 'prune this stack, even if it is in doubt' },
    ignoreNoStacks: { help: 'succeed if the app has no stacks' },
    watch: { help: 'go on deploying after every edit, as `crowfly watch` does' },
    ...watchFlags,
    ...deletionFlags,
    ...limitFlags,
    ...appFlags,
    ...awsFlags,
  },
  examples: {
    'deploy --sandbox': 'to a local AWS',
    'deploy "Prod/*" --dry-run': 'the plan for a stage',
    'deploy --all --yes -O outputs.json': 'in CI',
  },
  async run(values, context) {
    if (values.watch) return runWatch(values, context);
    const options = withLimits(values, context.env);
    const { deploy } = await import('../../actions/deploy.ts');
    const { common, operands, promptWidth } = context;
    const startedAt = performance.timeOrigin;
    const outcome = await deploy({ ...options, ...common, startedAt, stacks: operands, tableWidth: promptWidth });
    return outcomeResult('deploy', outcome, values, context);
  },
});
