// API Gateway merges a map into the one that it has, key by key. The schemas leave most of these maps untyped.
import { isObject, mapValues } from '../../core/json.ts';
import { textMap } from '../parts/shapes.ts';

export function removedKeys(previous: unknown, wanted: unknown): string[] {
  const kept = isObject(wanted) ? wanted : {};
  return Object.keys(isObject(previous) ? previous : {}).filter((key) => !Object.hasOwn(kept, key));
}

/** The wanted entries, and an empty string for each key that is to go. */
export function clearing(previous: unknown, wanted: unknown): Record<string, string> {
  return { ...Object.fromEntries(removedKeys(previous, wanted).map((key) => [key, ''])), ...textMap(wanted) };
}

const SCALAR = /^(true|false|(0|[1-9]\d*)(\.\d+)?)$/;
const scalar = (value: unknown): unknown =>
  typeof value === 'string' && SCALAR.test(value) ? JSON.parse(value) : value;

/** A map of settings made of booleans, numbers and enumerations, any of which a template may write as a string. */
export function settingsMap<Settings>(map: unknown): Record<string, Settings> | undefined {
  if (!isObject(map)) return undefined;
  return mapValues(map, (settings) => (isObject(settings) ? mapValues(settings, scalar) : settings) as Settings);
}
