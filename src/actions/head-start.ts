// What can be fetched and loaded while the app runs.
import type { RememberedStack } from '../app/app-memory.ts';
import { unique } from '../core/collections.ts';
import { loadProviders } from '../providers/registry.ts';
import { loadSchemas } from '../schema/load.ts';
import type { Command } from './command.ts';

async function fetchState(command: Command, account: string, likely: readonly RememberedStack[]): Promise<void> {
  const store = await command.stateStore();
  // A guess is no reason to assume a role in another account, or to prompt for one.
  const ours = likely.filter((stack) => (stack.account ?? account) === account);
  if (ours.length === 0) await store.warmUp(command.signal);
  for (const { stackName, region = command.access.region } of ours) {
    const address = { stackName, region };
    if (!command.leases?.holds(store.location(address))) store.prefetch(address, command.signal);
  }
}

async function loadTypes(likely: readonly RememberedStack[]): Promise<void> {
  const types = unique(likely.flatMap((stack) => stack.types));
  await Promise.all([loadSchemas(types), loadProviders(types)]);
}

/** Whatever goes wrong here will go wrong again, and be reported, when it is needed. */
export function getHeadStart(command: Command, account: string, likely: readonly RememberedStack[]): void {
  void Promise.allSettled([fetchState(command, account, likely), loadTypes(likely)]);
}
