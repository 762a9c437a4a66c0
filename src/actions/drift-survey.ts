import type { Access } from '../aws/access.ts';
// What `drift` and `deploy --revert-drift` share.
import { allFinished, unique } from '../core/collections.ts';
import { environmentOf } from '../core/environment.ts';
import { accept } from '../engine/drift/accept.ts';
import { hasDrifted, Survey } from '../engine/drift/survey.ts';
import type { StackTarget } from '../engine/open-stack.ts';
import type { Run } from '../engine/run.ts';
import type { Command } from './command.ts';

async function stacksIn(command: Command, access: Access): Promise<StackTarget[]> {
  const [account, store] = await Promise.all([access.account(), command.stateStore(access)]);
  const inRegion = async (region: string) =>
    (await store.stackNames(region)).map((stackName) => ({
      name: { stack: stackName, stackName, account, region },
      environment: environmentOf(account, region),
      access,
      dependencies: [],
    }));
  return (await allFinished((await store.regions()).map(inRegion))).flat();
}

export async function surveyFor(command: Command, run: Run): Promise<Survey> {
  const accounts = unique(run.stacks.filter(({ stored }) => stored).map(({ access }) => access));
  return Survey.open(command, (await allFinished(accounts.map((access) => stacksIn(command, access)))).flat());
}

/** Makes the run's working state say what AWS has, so that its plan repairs the drift too. */
export async function planFromActual(command: Command, run: Run): Promise<void> {
  const findings = await (await surveyFor(command, run)).checkAll(run.stacks.filter(({ stored }) => stored));
  for (const finding of findings) {
    const { stack, record } = finding;
    if (finding.status === 'unchecked' && !finding.lasting)
      run.warn(`Not checked for drift: ${finding.reason}`, record.path);
    if (!hasDrifted(finding)) continue;
    const message = `${record.path} was ${finding.status} outside crowfly`;
    command.emit({ event: 'notice', level: 'info', message });
    accept(run, finding);
    stack.recovered = true;
  }
}
