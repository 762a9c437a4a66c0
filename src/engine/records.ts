// The transitions of a resource's record. Recovery uses the same ones as a live run, so both leave the same state.
import { randomUUID } from 'node:crypto';
import { unique } from '../core/collections.ts';
import { generateName } from '../core/generated-name.ts';
import { type JsonObject, sameJson } from '../core/json.ts';
import type { ResourceName } from '../core/outcome.ts';
import { maskSealed } from '../core/secret-text.ts';
import {
  asReplaced,
  type CreateIntent,
  type Declaration,
  declarationOf,
  fateOnReplacement,
  latestProperties,
  localId,
  type ResourceRecord,
} from '../core/stack-state.ts';
import { createdProperties } from '../providers/define.ts';
import type { Attributes, Physical, Progress, Provider } from '../providers/provider.ts';
import type { OpenStack } from './open-stack.ts';

export function givenName({ identity }: Provider, properties: JsonObject): string | undefined {
  const name = identity.by === 'place' || identity.property === undefined ? undefined : properties[identity.property];
  return typeof name === 'string' ? name : undefined;
}

export function newIntent(
  stack: OpenStack,
  provider: Provider,
  declaration: Declaration,
  properties: JsonObject,
): CreateIntent {
  const rules = provider.identity.by === 'place' ? undefined : provider.identity.generated;
  const stackName = declaration.stackId?.split('/')[1] ?? stack.name.stackName;
  const generates = rules && !rules.unless?.some((property) => properties[property] !== undefined);
  const name =
    givenName(provider, properties) ??
    (generates ? generateName(rules, stackName, localId(declaration.logicalId), properties) : '');
  return { ...declarationOf(declaration), properties, name, token: randomUUID(), since: stack.aws.clock.now() };
}

export function mergeAttributes(...all: readonly (Attributes | undefined)[]): JsonObject {
  const merged = new Map(all.flatMap((attributes) => Object.entries(attributes ?? {})));
  return Object.fromEntries([...merged].flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));
}

/** What the create call did not set is an open update like any other. */
export function asJustCreated(
  provider: Provider,
  properties: JsonObject,
): Pick<ResourceRecord, 'properties' | 'attempts'> {
  const created = createdProperties(provider, properties);
  return { properties: created, attempts: sameJson(created, properties) ? undefined : [properties] };
}

/** What to go back to. The bare result of a create call is no version that anyone asked for, and may be unsafe. */
export function propertiesToRestore(provider: Provider, record: ResourceRecord): JsonObject {
  const [first] = record.attempts ?? [];
  const bare = first !== undefined && sameJson(createdProperties(provider, first), record.properties);
  return bare ? latestProperties(record) : record.properties;
}

export const nameOf = ({ path, type, id }: ResourceRecord): ResourceName => ({ path, type, id: maskSealed(id) });

export const isSame = (a: ResourceRecord, b: ResourceRecord) => a.type === b.type && a.id === b.id;

export function recordOf(
  intent: CreateIntent,
  provider: Provider,
  made: Physical & Progress,
  now: number,
): ResourceRecord {
  return {
    ...declarationOf(intent),
    id: made.id,
    ref: made.ref,
    attributes: mergeAttributes(made.attributes),
    ...asJustCreated(provider, intent.properties),
    changedAt: now,
    adopted: made.adopted || undefined,
    settling: provider.settle && !made.ready ? true : undefined,
  };
}

/** Makes `record` the one that its logical id stands for. An earlier copy waits for cleanup. */
export function install(stack: OpenStack, record: ResourceRecord): void {
  const old = stack.state.resources.get(record.logicalId);
  if (old) stack.state.retired.add({ ...asReplaced(old, record), fate: fateOnReplacement(record) });
  // A leftover with this id is either this very resource or long gone, and must not shield it from deletion.
  for (const leftover of stack.state.retained) if (isSame(leftover, record)) stack.state.retained.delete(leftover);
  stack.put(record);
}

/** Opens an update intent. Until it closes, the resource may depend on what either version names. */
export function withAttempt(
  record: ResourceRecord,
  wanted: JsonObject,
  declaration: Declaration = record,
): ResourceRecord {
  const earlier = (record.attempts ?? []).filter((attempt) => !sameJson(attempt, wanted));
  return {
    ...record,
    ...declarationOf(declaration),
    dependencies: unique([...record.dependencies, ...declaration.dependencies]),
    attempts: sameJson(latestProperties(record), wanted) ? record.attempts : [...earlier, wanted],
  };
}
