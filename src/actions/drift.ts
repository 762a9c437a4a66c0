import { allFinished } from '../core/collections.ts';
import type { DriftResult } from '../core/drift.ts';
import { CrowflyError } from '../core/errors.ts';
import { stackKey } from '../core/stack-state.ts';
import { driftResult } from '../engine/drift/report.ts';
import { carryOut, plannedRepairs, refuseDataLoss, refuseUnfinished, type Remedy } from '../engine/drift/resolve.ts';
import type { StackTarget } from '../engine/open-stack.ts';
import { Run } from '../engine/run.ts';
import { planningAgainIfStale } from './approval.ts';
import { type Command, runCommand } from './command.ts';
import { findDeployed, targetAt } from './deployed-stacks.ts';
import type { DriftOptions } from './drift-options.ts';
import { surveyFor } from './drift-survey.ts';

function remedyOf({ revert, accept }: DriftOptions): Remedy | undefined {
  if (revert && accept) {
    throw new CrowflyError({
      code: 'usage',
      summary: '--revert and --accept contradict each other',
      next: 'pass --revert to change AWS, or --accept to change state.',
    });
  }
  if (revert) return 'revert';
  return accept ? 'accept' : undefined;
}

async function targetsFor(command: Command, options: DriftOptions, writes: boolean): Promise<StackTarget[]> {
  const { deployed, named } = await findDeployed(command, options, 'Without a name, every stack is checked.');
  // The state bucket may hold other people's stacks.
  if (writes && named.length === 0 && deployed.length > 1 && !options.all) {
    throw new CrowflyError({
      code: 'several-stacks',
      summary: 'several stacks are deployed',
      detail: deployed.map(({ stackName, region }) => `${stackName} (${region})`).join('\n'),
      next: 'name those to change, or pass --all.',
    });
  }
  return allFinished((named.length > 0 ? named : deployed).map((state) => targetAt(command, stackKey(state))));
}

/** Compares AWS with what was deployed, and on request makes one match the other. The app is not run. */
export function drift(options: DriftOptions = {}): Promise<DriftResult> {
  return runCommand(options, async (command) => {
    const remedy = remedyOf(options);
    const writes = remedy !== undefined && !options.dryRun;
    const targets = await targetsFor(command, options, writes);
    return planningAgainIfStale(command.emit, async () => {
      const run = await Run.load(command, targets, [], { writes });
      if (remedy) refuseUnfinished(run, remedy);
      const survey = await surveyFor(command, run);
      const findings = await survey.checkAll(run.stacks);
      if (!remedy) return driftResult(run, findings, new Map(), options);
      const planned = plannedRepairs(run, findings, remedy);
      if (!options.allowDataLoss) refuseDataLoss(run, planned);
      return driftResult(run, findings, writes ? await carryOut(run, survey, findings, planned) : planned, options);
    });
  });
}
