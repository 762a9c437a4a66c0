import { CrowflyError, type Problem, throwIfAny } from '../core/errors.ts';
import { type Declaration, fateOnRemoval, type StackState } from '../core/stack-state.ts';
import { declares } from '../template/stack-tree.ts';
import type { PlannedStack } from './planned.ts';

const noSnapshot = ({ path, type }: Declaration): Problem => ({
  code: 'unsupported-snapshot',
  summary: `crowfly cannot take the final snapshot of an ${type} yet, and will not delete it without one`,
  at: path,
  next: 'take a snapshot yourself, and deploy it with a removal policy of DESTROY or RETAIN first.',
});

export function refuseSnapshotOnRemoval(state: StackState, stays: (logicalId: string) => boolean): void {
  const leaving = [...state.resources.values()].filter(
    (record) => !stays(record.logicalId) && fateOnRemoval(record, stays) === 'delete',
  );
  throwIfAny(leaving.filter(({ deletionPolicy }) => deletionPolicy === 'Snapshot').map(noSnapshot));
}

export function refuseSnapshotOnReplacement(declaration: Declaration): void {
  if (declaration.replacePolicy === 'Snapshot') throw new CrowflyError(noSnapshot(declaration));
}

export function refuseSnapshots({ stack, resources }: PlannedStack): void {
  refuseSnapshotOnRemoval(stack.state, (logicalId) => declares(stack.bound, logicalId));
  for (const { replacement, declaration } of resources.values())
    if (replacement?.certain) refuseSnapshotOnReplacement(declaration);
}
