import { own } from '../core/json.ts';
import { isValueObject, type Value, type ValueObject } from '../core/value.ts';
import type { ResourceSchema } from '../schema/resource-schema.ts';
import { readText } from './scalars.ts';

type Tags = readonly (readonly [key: string, value: Value])[];
type TagFacts = NonNullable<ResourceSchema['tags']>;

function addToList(list: Value, tags: Tags, extra: ValueObject = {}): Value {
  if (!Array.isArray(list)) return list;
  const taken = new Set(list.map((tag) => (isValueObject(tag) ? readText(tag.Key) : undefined)));
  return [...list, ...tags.filter(([key]) => !taken.has(key)).map(([Key, Value]) => ({ Key, Value, ...extra }))];
}

function addToMap(map: Value, tags: Tags): Value {
  // Where the schema says no more than JSON, a template may hold a list.
  if (!isValueObject(map)) return addToList(map, tags);
  return { ...map, ...Object.fromEntries(tags.filter(([key]) => !Object.hasOwn(map, key))) };
}

/** A few types keep their list of tags in the one member of a structure, such as `Items`. */
function wrapperMember(schema: ResourceSchema, property: string): string | undefined {
  const shape = own(schema.properties.members, property);
  if (typeof shape !== 'object' || !('ref' in shape)) return undefined;
  return Object.keys(own(schema.definitions, shape.ref)?.members ?? {})[0];
}

function addTags(schema: ResourceSchema, { property, shape }: TagFacts, given: Value | undefined, tags: Tags): Value {
  if (shape === 'map') return addToMap(given ?? {}, tags);
  if (shape === 'auto-scaling') return addToList(given ?? [], tags, { PropagateAtLaunch: true });
  const member = wrapperMember(schema, property);
  if (member === undefined) return addToList(given ?? [], tags);
  const wrapper = given ?? {};
  return isValueObject(wrapper) ? { ...wrapper, [member]: addToList(wrapper[member] ?? [], tags) } : wrapper;
}

/**
 * The resource's own tags, then those of the stack that it does not set itself, by key. Tags that are unknown as a
 * whole are left as they are, for a later call.
 */
export function withStackTags(
  schema: ResourceSchema,
  properties: ValueObject,
  tags: Readonly<ValueObject>,
): ValueObject {
  const sorted = Object.entries(tags).sort(([a], [b]) => (a < b ? -1 : 1));
  if (!schema.tags || sorted.length === 0) return properties;
  const { property } = schema.tags;
  return { ...properties, [property]: addTags(schema, schema.tags, properties[property], sorted) };
}
