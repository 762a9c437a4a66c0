import { allFinished } from '../core/collections.ts';
import { throwIfAny } from '../core/errors.ts';
import type { Outcome } from '../core/outcome.ts';
import { destroyStacks } from '../engine/destruction.ts';
import { refuseDestroyingExporters } from '../engine/exports.ts';
import { withForesight } from '../engine/foresight.ts';
import { outcomeOf } from '../engine/outcome.ts';
import { recoverCreates } from '../engine/recovery.ts';
import { Run } from '../engine/run.ts';
import { destroySummary } from '../plan/summary.ts';
import { obtainApproval, planningAgainIfStale } from './approval.ts';
import { assemble } from './assemble.ts';
import { runCommand } from './command.ts';
import type { DestroyOptions } from './options.ts';
import { chooseStacks, targetsOf } from './stacks.ts';

function refuseProtected({ stacks }: Run): void {
  const guarded = stacks.filter(({ state }) => state.settings.terminationProtection);
  const next = 'deploy it with terminationProtection turned off, then destroy it.';
  throwIfAny(
    guarded.map(({ name }) => ({
      code: 'termination-protection',
      summary: 'it has termination protection',
      at: name.stack,
      next,
    })),
  );
}

/** Deletes the selected stacks' resources, as their state records them. The templates are not used. */
export function destroy(options: DestroyOptions = {}): Promise<Outcome> {
  return runCommand(options, async (command) => {
    const stacks = await chooseStacks(command, await assemble(command, options, 'destroy'), options, 'destroy');
    const targets = await targetsOf(command, stacks);
    return planningAgainIfStale(command.emit, async () => {
      command.emit({ event: 'phase', phase: 'planning' });
      const run = await Run.load(command, targets, [], { writes: !options.dryRun });
      run.noteUnusedLimits();
      refuseProtected(run);
      await refuseDestroyingExporters(run);
      await allFinished(run.stacks.map((stack) => recoverCreates(run, stack)));
      const summaries = run.stacks.toReversed().map(({ name, state }) => destroySummary(name, state, run.catalog));
      const plan = withForesight(run, { stacks: summaries });
      command.emit({ event: 'plan', plan });
      if (options.dryRun) return outcomeOf(run, plan, () => 'planned');
      if (!options.yes && run.stacks.some(({ stored }) => stored))
        await obtainApproval(options.host, { question: 'destroy', plan });
      return destroyStacks(run, plan);
    });
  });
}
