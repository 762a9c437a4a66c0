import type { Json, JsonObject } from './json.ts';

/** A value that only applying the plan will reveal. `source` says what it waits for, such as `Orders.Arn`. */
export class Unknown {
  constructor(readonly source: string) {}

  toJSON() {
    return { $unknown: this.source };
  }
}

/** What a template expression evaluates to. A secret is a string that holds a reference: see secret-text.ts. */
export type Value = string | number | boolean | null | Unknown | Value[] | ValueObject;
export interface ValueObject {
  [key: string]: Value;
}

export function isValueObject(value: Value | undefined): value is ValueObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Unknown);
}

export function isKnown(value: ValueObject): value is JsonObject;
export function isKnown(value: Value | undefined): value is Json | undefined;
export function isKnown(value: Value | undefined): boolean {
  if (value instanceof Unknown) return false;
  return typeof value !== 'object' || value === null || Object.values(value).every((item) => isKnown(item));
}
