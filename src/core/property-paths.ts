import { isObject, type Json, type JsonObject, own } from './json.ts';
import { isValueObject, Unknown, type Value } from './value.ts';

/** Everything that stands at a path. Lists are looked through, with or without a `*`; an unknown hides the rest. */
export function valuesAt(value: Value | undefined, path: readonly string[]): Value[] {
  const [step, ...rest] = path;
  if (value === undefined) return [];
  if (step === undefined || value instanceof Unknown) return [value];
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, step === '*' ? rest : path));
  if (!isValueObject(value)) return [];
  return (step === '*' ? Object.values(value) : [own(value, step)]).flatMap((item) => valuesAt(item, rest));
}

function withoutPath(value: Json, path: readonly string[], prune: boolean): Json {
  const [step, ...rest] = path;
  if (Array.isArray(value)) return value.map((item) => withoutPath(item, step === '*' ? rest : path, prune));
  if (step === undefined || !isObject(value)) return value;
  const isEmpty = (item: Json) => isObject(item) && Object.keys(item).length === 0;
  const kept = Object.entries(value).flatMap(([key, item]): [string, Json][] => {
    if (step !== '*' && step !== key) return [[key, item]];
    if (rest.every((deeper) => deeper === '*')) return [];
    const left = withoutPath(item, rest, prune);
    return prune && isEmpty(left) && !isEmpty(item) ? [] : [[key, left]];
  });
  return Object.fromEntries(kept);
}

/** A copy without what stands at these paths. `prune` also takes out each object that this leaves empty. */
export const withoutPaths = (object: JsonObject, paths: readonly (readonly string[])[], { prune = false } = {}) =>
  paths.reduce((rest, path) => withoutPath(rest, path, prune) as JsonObject, object);

export const isWithin = (path: readonly string[], outer: readonly string[]) =>
  outer.length <= path.length && outer.every((step, index) => step === '*' || step === path[index]);
