// An orphan is a resource that the template may still declare, and that crowfly only reads from its record.
import type { ResourceRecord, StackState } from './stack-state.ts';

export const orphanOf = ({ orphans }: StackState, logicalId: string) =>
  orphans?.find((orphan) => orphan.logicalId === logicalId);

/** The record that gives a logical id its `Ref` and attributes. */
export const recordToRead = (state: StackState, logicalId: string) =>
  state.resources.get(logicalId) ?? orphanOf(state, logicalId);

export function keepOrphans(state: StackState, stays: (orphan: ResourceRecord) => boolean): void {
  const kept = state.orphans?.filter(stays);
  state.orphans = kept?.length ? kept : undefined;
}

/** For a logical id that is to be managed again. */
export const forgetOrphan = (state: StackState, logicalId: string) =>
  keepOrphans(state, (orphan) => orphan.logicalId !== logicalId);
