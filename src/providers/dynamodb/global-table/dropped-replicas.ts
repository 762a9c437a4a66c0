import type { JsonObject } from '../../../core/json.ts';
import type { DataDeletion } from '../../../core/plan.ts';
import { isKnown, isValueObject, type Value, type ValueObject } from '../../../core/value.ts';

/** What is not known yet stands for any region. */
const regionsOf = ({ Replicas = [] }: ValueObject): (Value | undefined)[] =>
  [Replicas].flat().map((replica) => (isValueObject(replica) ? replica.Region : replica));

/** The table in the stack's own region is never dropped: leaving it out is refused as a mistake. */
export function droppedReplicas(before: JsonObject, after: ValueObject, home: string): DataDeletion[] {
  const staying = regionsOf(after);
  const certain = staying.every((region) => isKnown(region));
  return regionsOf(before)
    .filter((region) => typeof region === 'string')
    .filter((region) => region !== home && !staying.includes(region))
    .map((region) => ({ what: `the replica in ${region}`, certain }));
}
