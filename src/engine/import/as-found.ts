// What an adopted resource is recorded to have. The next deploy sends what differs from this, and nothing else.
import { type JsonObject, own, sameJson } from '../../core/json.ts';
import type { ResourceRecord } from '../../core/stack-state.ts';
import { isKnown, type ValueObject } from '../../core/value.ts';
import { compareWithLive } from '../../plan/drift/compare.ts';
import type { PlannedResource } from '../../plan/planned.ts';
import { knownPart } from './locator.ts';

/** No read shows these, and sending them loses nothing that the app does not hold. Passwords and secrets are not among them. */
const SENT_AGAIN: Readonly<Record<string, readonly string[]>> = {
  'AWS::Lambda::Function': ['Code'],
};

export function asFound(
  planned: PlannedResource,
  wanted: ValueObject,
  live: JsonObject,
  steered: readonly string[],
): Pick<ResourceRecord, 'properties' | 'attempts'> {
  // What refers to a resource that is yet to be made is sure to change, from whatever is there now.
  const awaited = Object.keys(wanted).filter((name) => !isKnown(wanted[name]) && own(live, name) !== undefined);
  const expected = { ...knownPart(wanted), ...Object.fromEntries(awaited.map((name) => [name, own(live, name)])) };
  const { actual } = compareWithLive(planned, expected as JsonObject, live, steered);
  const unsure = own(SENT_AGAIN, planned.schema.type) ?? [];
  const certain = Object.fromEntries(Object.entries(actual).filter(([name]) => !unsure.includes(name)));
  // As an open update, so that a rollback has a whole version to go back to.
  return { properties: actual, attempts: sameJson(certain, actual) ? undefined : [certain] };
}
