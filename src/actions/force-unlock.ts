import { allFinished } from '../core/collections.ts';
import { CrowflyError, throwIfAny } from '../core/errors.ts';
import { didYouMean } from '../core/nearest.ts';
import { serialize } from '../state/format.ts';
import { describeHolder } from '../state/lease.ts';
import { type StateAddress, StateConflict, type StateStore } from '../state/store.ts';
import { assemble } from './assemble.ts';
import { type Command, runCommand } from './command.ts';
import type { ForceUnlockOptions } from './options.ts';
import type { Unlocked } from './results.ts';
import { badStackName, chooseStacks, targetsOf } from './stacks.ts';

async function addressesOf(
  command: Command,
  options: ForceUnlockOptions,
): Promise<(readonly [StateStore, StateAddress])[]> {
  const { stacks: names = [] } = options;
  if (names.length === 0 || (options.app ?? command.settings.app)) {
    const assembly = await assemble(command, options, 'destroy');
    const stacks = await chooseStacks(command, assembly, { ...options, exclusively: true }, 'destroy');
    const targets = await targetsOf(command, stacks);
    return allFinished(targets.map(async ({ name, access }) => [await command.stateStore(access), name] as const));
  }
  const { region } = command.access;
  throwIfAny(names.flatMap((name) => badStackName(name, name)));
  const store = await command.stateStore();
  const deployed = await store.stackNames(region);
  for (const name of names.filter((candidate) => !deployed.includes(candidate))) {
    const message = `There is no such stack in ${region}. ${didYouMean(name, deployed)}`.trim();
    command.emit({ event: 'notice', level: 'warning', message, at: name });
  }
  return names.map((stackName) => [store, { stackName, region }]);
}

async function unlock(store: StateStore, { stackName, region }: StateAddress): Promise<Unlocked> {
  const stored = await store.read({ stackName, region });
  if (!stored?.lease) return { stackName, region };
  const holder = describeHolder(stored.lease);
  await store.write(stored.state, serialize(stored.state), stored.version).catch((error: unknown) => {
    if (!(error instanceof StateConflict)) throw error;
    const next = 'it is alive: stop it, or run force-unlock again.';
    throw new CrowflyError({
      code: 'locked',
      summary: `a ${holder} has just written to the stack`,
      at: stackName,
      next,
    });
  });
  return { stackName, region, holder };
}

/** Removes the stacks' leases. A holder that is still running stops at its next write to state. */
export function forceUnlock(options: ForceUnlockOptions = {}): Promise<Unlocked[]> {
  return runCommand(options, async (command) => {
    return allFinished((await addressesOf(command, options)).map(([store, address]) => unlock(store, address)));
  });
}
