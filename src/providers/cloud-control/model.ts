// What a resource's model, Cloud Control's JSON for it, says about its identity and attributes.
import { present } from '../../aws/present.ts';
import { type Json, type JsonObject, mapValues } from '../../core/json.ts';
import { valuesAt } from '../../core/property-paths.ts';
import type { ResourceSchema } from '../../schema/resource-schema.ts';
import { text } from '../parts/shapes.ts';
import type { Creation, Physical } from '../provider.ts';

const at = (model: JsonObject, dotted: string) => valuesAt(model, dotted.split('.'))[0] as Json | undefined;

/** The identifier that these properties will have, if AWS assigns no part of it. */
export function identifierOf({ identifier }: ResourceSchema, properties: JsonObject): string | undefined {
  const parts = identifier.map((name) => at(properties, name));
  return parts.length === 0 || parts.includes(undefined) ? undefined : parts.map(text).join('|');
}

export function withName(nameProperty: string | undefined, { properties, name }: Creation<JsonObject>): JsonObject {
  return nameProperty !== undefined && name ? { ...properties, [nameProperty]: name } : properties;
}

export function identify(schema: ResourceSchema, id: string, live: JsonObject, sent: JsonObject): Physical {
  const parts = id.split('|');
  const fromId = (name: string) =>
    parts.length === schema.identifier.length ? parts[schema.identifier.indexOf(name)] : undefined;
  // An attribute can be a write-only property, which no read shows.
  const valueOf = (name: string) => at(live, name) ?? fromId(name) ?? at(sent, name);
  const ref = schema.refIdentifier?.map((name) => text(present(fromId(name) ?? valueOf(name), name))).join('|') ?? id;
  return { id, ref, attributes: mapValues(schema.attributes, (_, name) => valueOf(name) ?? undefined) };
}
