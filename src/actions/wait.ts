import { allFinished } from '../core/collections.ts';
import { environmentOf } from '../core/environment.ts';
import { throwIfAny } from '../core/errors.ts';
import { didYouMean } from '../core/nearest.ts';
import type { Outcome } from '../core/outcome.ts';
import { stackKey, type StackState } from '../core/stack-state.ts';
import { withForesight } from '../engine/foresight.ts';
import type { StackTarget } from '../engine/open-stack.ts';
import { Run } from '../engine/run.ts';
import { awaitsSomething, settleStacks } from '../engine/settlement.ts';
import { waitSummary } from '../plan/summary.ts';
import type { StateStore } from '../state/store.ts';
import { planningAgainIfStale } from './approval.ts';
import { type Command, runCommand } from './command.ts';
import type { WaitOptions } from './options.ts';

/** A resource's construct path starts with its stack's. */
const answersTo = ({ stackName, resources }: StackState, name: string) =>
  stackName === name ||
  (resources.size > 0 && [...resources.values()].every(({ path }) => path.startsWith(`${name}/`)));

async function deployedIn(store: StateStore, regions: readonly string[]): Promise<StackState[]> {
  const inRegion = async (region: string) =>
    allFinished((await store.stackNames(region)).map((stackName) => store.read({ stackName, region })));
  return (await allFinished(regions.map(inRegion))).flat().flatMap((stored) => stored?.state ?? []);
}

async function targetsFor({ access, ...command }: Command, options: WaitOptions): Promise<StackTarget[]> {
  const { stacks: names = [], region } = options;
  const store = await command.stateStore();
  const deployed = await deployedIn(store, region ? [region] : await store.regions());
  const unknown = names.filter((name) => !deployed.some((state) => answersTo(state, name)));
  const stackNames = deployed.map(({ stackName }) => stackName);
  throwIfAny(
    unknown.map((name) => ({
      code: 'no-such-stack',
      summary: `no stack ${name} is deployed${region ? ` in ${region}` : ''}`,
      next: `${didYouMean(name, stackNames)}Without a name, every stack is waited for.`,
    })),
  );
  const chosen = deployed.filter((state) =>
    names.length > 0 ? names.some((name) => answersTo(state, name)) : awaitsSomething(state),
  );
  // An old copy may still be in use by another stack of the same deploy.
  const others = chosen.flatMap(({ retired }) => [...retired].flatMap(({ dueAfter = [] }) => dueAfter));
  const account = await access.account();
  return [...new Set([...chosen.map(stackKey), ...others])].map((key) => {
    const [inRegion = '', stackName = ''] = key.split('/');
    const name = { stack: stackName, stackName, account, region: inRegion };
    return { name, environment: environmentOf(account, inRegion), access, dependencies: [] };
  });
}

/** Waits for what `deploy` with `wait: false` left settling, and then does its cleanup. The app is not run. */
export function wait(options: WaitOptions = {}): Promise<Outcome> {
  return runCommand(options, async (command) => {
    command.emit({ event: 'phase', phase: 'planning' });
    const targets = await targetsFor(command, options);
    return planningAgainIfStale(command.emit, async () => {
      const run = await Run.load(command, targets, [], { writes: true });
      const stacks = run.stacks.map(({ name, state }) => waitSummary(name, state, run.catalog));
      const plan = withForesight(run, { stacks });
      command.emit({ event: 'plan', plan });
      return settleStacks(run, plan);
    });
  });
}
