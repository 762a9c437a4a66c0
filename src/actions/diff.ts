import { changesAnything } from '../core/plan.ts';
import { runCommand } from './command.ts';
import type { PlanOptions } from './options.ts';
import { planDeployment, requestsFor } from './planning.ts';
import type { DiffResult } from './results.ts';
import { securityChanges } from './security-changes.ts';
import { assemble, chooseStacks } from './stacks.ts';

/** What a deploy would do. Writes nothing to AWS or to state. */
export function diff(options: PlanOptions = {}): Promise<DiffResult> {
  return runCommand(options, async (command) => {
    const stacks = await chooseStacks(command, await assemble(command, options, 'diff'), options, 'diff');
    const { plan } = await planDeployment(command, requestsFor(command, stacks, options), { writes: false });
    return { plan, changed: changesAnything(plan), securityChanges: (await securityChanges(plan))?.tables };
  });
}
