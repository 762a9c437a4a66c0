import type { DeletionOptions, Limits } from '../core/limits.ts';
import type { Outcome } from '../core/outcome.ts';
import { namedTargets } from './chosen-stacks.ts';
import { runCommand } from './command.ts';
import { destroyTargets } from './destroy.ts';
import type { CommonOptions } from './options.ts';

export interface StateDestroyOptions extends CommonOptions, Limits, DeletionOptions {
  /** Stack names or construct paths, in `region` if that is given. */
  readonly stacks: readonly string[];
  readonly yes?: boolean;
  readonly dryRun?: boolean;
}

/** Destroys the named stacks, and no others. The app is not run. */
export function stateDestroy(options: StateDestroyOptions): Promise<Outcome> {
  return runCommand(options, async (command) => destroyTargets(command, await namedTargets(command, options), options));
}
