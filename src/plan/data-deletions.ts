// The data that an update in place deletes. Planning and applying both ask here, the second time with all values known.
import type { DataDeletion } from '../core/plan.ts';
import { possibleProperties, type ResourceRecord } from '../core/stack-state.ts';
import type { ValueObject } from '../core/value.ts';
import type { PlannedResource } from './planned.ts';

/** An unfinished update may have left any of its versions in place, so each counts. */
export function deletionsBy({ provider, stack }: PlannedResource, record: ResourceRecord, wanted: ValueObject) {
  const all = possibleProperties(record).flatMap((had) => provider.deletesData?.(had, wanted, stack.name.region) ?? []);
  return [...new Map(all.map((deletion) => [deletion.what, deletion])).values()];
}

export function plannedDeletions(planned: PlannedResource): DataDeletion[] | undefined {
  const { record, wanted, replacement } = planned;
  if (!record || replacement?.certain) return undefined;
  const deletions = deletionsBy(planned, record, wanted);
  return deletions.length > 0 ? deletions : undefined;
}
