// A model is Cloud Control's JSON for a resource: its properties and its attributes.
import { isObject, type Json, type JsonObject, own } from '../../core/json.ts';
import { valuesAt } from '../../core/property-paths.ts';
import type { ResourceSchema } from '../../schema/resource-schema.ts';

export const valueAt = (model: JsonObject, dotted: string) => valuesAt(model, dotted.split('.'))[0] as Json | undefined;

export const textOf = (value: Json | undefined) => (typeof value === 'string' ? value : JSON.stringify(value));

export function identifierOf({ identifier }: ResourceSchema, model: JsonObject): string | undefined {
  const parts = identifier.map((name) => valueAt(model, name));
  return parts.includes(undefined) ? undefined : parts.map(textOf).join('|');
}

/** A copy with `value` at the path. Lists and scalars on the way are left as they are. */
export function withValue(model: JsonObject, [name = '', ...deeper]: readonly string[], value: Json): JsonObject {
  if (deeper.length === 0) return { ...model, [name]: value };
  const inner = own(model, name) ?? {};
  return isObject(inner) ? { ...model, [name]: withValue(inner, deeper, value) } : model;
}

export function withValues(model: JsonObject, values: Partial<JsonObject>): JsonObject {
  return Object.entries(values).reduce<JsonObject>(
    (result, [dotted, value]) => (value === undefined ? result : withValue(result, dotted.split('.'), value)),
    model,
  );
}
