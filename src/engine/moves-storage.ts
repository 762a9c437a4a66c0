// Stores moves, and takes them back. Between stacks that takes three writes, so that some state always has the record:
// the giver says where it is going, the receiver takes it, and the giver lets go.
import { allFinished, unique } from '../core/collections.ts';
import { throwIfAny } from '../core/errors.ts';
import type { StackName } from '../core/plan.ts';
import { replaceSecretReferences, secretReferencesIn } from '../core/secret-text.ts';
import { declarationOf, type ResourceRecord } from '../core/stack-state.ts';
import type { Departure } from '../plan/moves.ts';
import type { OpenStack } from './open-stack.ts';
import type { Run } from './run.ts';

interface Handover {
  readonly giver: OpenStack;
  readonly receiver: OpenStack;
  readonly given: ResourceRecord;
  readonly received: ResourceRecord;
}

const neighbour = (run: Run, { account, region }: StackName, stackName: string) =>
  run.stacks.find(({ name }) => name.stackName === stackName && name.account === account && name.region === region);

/** The giver deletes the secrets that its state no longer mentions, so the receiver needs its own copies. */
export async function resealed(record: ResourceRecord, giver: OpenStack, receiver: OpenStack): Promise<ResourceRecord> {
  if (giver === receiver) return record;
  const text = JSON.stringify(record);
  const copies = new Map<string, string>();
  for (const { store, address, text: sealed } of secretReferencesIn(text)) {
    if (store === 'crowfly') copies.set(sealed, receiver.vault.seal(await giver.vault.open(address)));
  }
  return JSON.parse(replaceSecretReferences(text, (found) => copies.get(found.text) ?? found.text)) as ResourceRecord;
}

export function renameDependency(stack: OpenStack, old: string, fresh: string): void {
  for (const record of stack.state.resources.values()) {
    if (!record.dependencies.includes(old)) continue;
    stack.put({ ...record, dependencies: unique(record.dependencies.map((id) => (id === old ? fresh : id))).sort() });
  }
}

/** Only the other stack's state can tell whether these have arrived there. */
export function refuseHalfMoved(run: Run, leaving: readonly Departure[]): void {
  throwIfAny(
    leaving.flatMap(({ stack, record: { movingTo, path } }) => {
      if (!movingTo || neighbour(run, stack, movingTo.stackName)) return [];
      const summary = `an earlier run was moving it to the stack ${movingTo.stackName}`;
      return { code: 'unfinished-move', summary, at: path, next: 'select both stacks in one run.' };
    }),
  );
}

const store = (stacks: readonly OpenStack[]) => allFinished(unique(stacks).map(({ journal }) => journal.durable()));

async function handOver(handovers: readonly Handover[], storeIntents: () => Promise<unknown>): Promise<void> {
  for (const { giver, receiver, given, received } of handovers) {
    receiver.state.resources.delete(received.logicalId);
    giver.put({ ...given, movingTo: { stackName: receiver.name.stackName, logicalId: received.logicalId } });
  }
  await storeIntents();
  for (const { receiver, received } of handovers) receiver.put(received);
  await store(handovers.map(({ receiver }) => receiver));
  for (const { giver, given } of handovers) giver.state.resources.delete(given.logicalId);
  await store(handovers.map(({ giver }) => giver));
}

/** Takes the leases through `lock`, and stores the run's moves. A move within a stack is part of that first write. */
export async function lockWithMoves(run: Run, lock: () => Promise<void>): Promise<void> {
  const handovers = run.moves.flatMap(({ from, to }) => {
    const [giver, receiver] = [run.stack(from.stack.stack), run.stack(to.stack.name.stack)];
    const received = receiver.state.resources.get(to.declaration.logicalId);
    return giver !== receiver && received && !to.record ? { giver, receiver, given: from.record, received } : [];
  });
  try {
    await handOver(handovers, lock);
  } catch (error) {
    await run.unlock();
    throw error;
  }
}

/** Gives what moved into stacks that have since rolled back its old logical id, in its old stack. */
export async function undoMoves(run: Run, stacks: Iterable<OpenStack>): Promise<void> {
  const handovers: Handover[] = [];
  for (const giver of stacks) {
    for (const logicalId of Array.from(giver.state.resources.keys())) {
      const given = giver.state.resources.get(logicalId);
      const origin = given?.movedFrom;
      const receiver = origin && neighbour(run, giver.name, origin.stackName);
      if (!given || !origin || !receiver?.journal.isOpen || receiver.state.resources.has(origin.logicalId)) continue;
      const dependencies = giver === receiver ? given.dependencies : origin.dependencies;
      const record = await resealed(given, giver, receiver);
      const received = { ...record, ...declarationOf(origin), dependencies, movedFrom: undefined };
      if (giver !== receiver) {
        handovers.push({ giver, receiver, given, received });
        continue;
      }
      giver.state.resources.delete(logicalId);
      giver.put(received);
      renameDependency(giver, logicalId, origin.logicalId);
    }
  }
  await handOver(handovers, () => store(handovers.map(({ giver }) => giver)));
}
