// Small conversions between a template's shapes and an API's.
import { isObject, type Json, mapValues } from '../../core/json.ts';

export { pick } from '../../core/collections.ts';

/** A string as it is; anything else, such as a number or a policy document, as JSON. */
export const text = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

export const textIfGiven = (value: unknown) => (value === undefined ? undefined : text(value));

/** A map that its schema leaves untyped, for an API that takes only strings. */
export const textMap = (map: unknown) => (isObject(map) ? mapValues(map, text) : undefined);

/** A document that an API returns as text. */
export const parsed = (document: string | undefined) => (document ? (JSON.parse(document) as Json) : undefined);

/** For APIs that refuse an empty list or map. */
export function unlessEmpty<T extends object>(collection: T | undefined): T | undefined {
  return collection && Object.keys(collection).length > 0 ? collection : undefined;
}

export const keysOf = <T extends object>(source: T) => Object.keys(source) as (keyof T & string)[];

/** `T` with each enumeration widened to `string`, as the resource schemas have it. */
export type Loose<T> = T extends string
  ? string
  : T extends Date | Uint8Array
    ? T
    : T extends object
      ? { [Key in keyof T]: Loose<T[Key]> }
      : T;

/** Lets a template's strings stand for the SDK's enumerations, whose values AWS checks. Shapes are still checked. */
export const loosely = <T>(input: NoInfer<Loose<T>>) => input as T;

/** Whether `after` lacks one of these members that `before` has. */
export const dropsAny = <T extends object>(before: Partial<T>, after: T, keys: readonly (keyof T)[]) =>
  keys.some((key) => before[key] !== undefined && after[key] === undefined);
