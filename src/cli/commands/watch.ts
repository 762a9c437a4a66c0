import type { WatchOptions } from '../../actions/options.ts';
import { type Context, defineCommand, type Result, STACK_PATTERNS } from '../command.ts';
import { dashed, type Flags, usageError } from '../flags/flag.ts';
import { limitFlags, withLimits } from '../flags/limits.ts';
import { choice, duration, text } from '../flags/readers.ts';
import { appFlags, approvalFlags, awsFlags, planFlags, selectionFlags } from '../flags/shared.ts';

/** What `deploy` and `watch` both take. */
export const applyFlags = {
  requireApproval: {
    takes: choice('never', 'any-change', 'broadening'),
    help: 'when to ask: never, any-change or broadening (default)',
  },
  outputsFile: { short: 'O', takes: text('file'), help: "write the stacks' outputs there, as JSON" },
  rollback: { onByDefault: true, short: 'R', help: 'after a failure, keep what was done' },
} satisfies Flags;

export const watchFlags = {
  logs: { onByDefault: true, help: "while watching, do not show the functions' logs" },
  holdLock: { takes: duration, help: 'while watching, release a stack after this long without an edit (default: 2m)' },
} satisfies Flags;

/** Flags of `deploy` that are a decision about one deploy, and must not be repeated at every save. */
const ONE_OFF = [
  'allowDataLoss',
  'dryRun',
  'recreate',
  'move',
  'prune',
  'pruneStack',
  'skipFinalSnapshot',
  'removeProtection',
  'report',
  'revertDrift',
];

export async function runWatch(values: WatchOptions, { common, operands, promptWidth, env }: Context): Promise<Result> {
  const [oneOff] = Object.entries(values).find(([name, value]) => value && ONE_OFF.includes(name)) ?? [];
  if (oneOff) throw usageError(`--${dashed(oneOff)} cannot go with --watch`, 'deploy once with it, and then watch.');
  const options = withLimits(values, env);
  const { watch } = await import('../../actions/watch/watch.ts');
  await watch({ ...options, ...common, stacks: operands, tableWidth: promptWidth });
  return { summary: [['Stopped watching.']], data: {} };
}

export const watchCommand = defineCommand({
  name: 'watch',
  summary: 'deploy after every edit, and show the logs',
  operands: STACK_PATTERNS,
  changesResources: true,
  flags: {
    ...selectionFlags,
    yes: approvalFlags.yes,
    ...applyFlags,
    ...watchFlags,
    parameters: planFlags.parameters,
    previousParameters: planFlags.previousParameters,
    tags: planFlags.tags,
    noMove: planFlags.noMove,
    ...limitFlags,
    ...appFlags,
    ...awsFlags,
  },
  examples: {
    'watch --sandbox': 'in a local AWS',
    'watch Api --yes -O outputs.json': 'one stack, without asking about permissions',
  },
  run: runWatch,
});
