import { keysOfBoth, own, sameJson } from '../core/json.ts';
import type { ValueChange } from '../core/plan.ts';
import { isValueObject, Unknown, type Value } from '../core/value.ts';

/** The smallest changes that lead from `before` to `after`. An unknown value always counts as one. */
export function differences(before: Value | undefined, after: Value | undefined, path = ''): ValueChange[] {
  if (sameJson(before, after)) return [];
  const below = (key: string | number) => (path ? `${path}.${key}` : String(key));
  if (isValueObject(before) && isValueObject(after)) {
    return keysOfBoth(before, after).flatMap((key) => differences(own(before, key), own(after, key), below(key)));
  }
  if (Array.isArray(before) && Array.isArray(after)) {
    if (before.length === after.length) return after.flatMap((item, i) => differences(before[i], item, below(i)));
    const lacks = (list: Value[], item: Value) => !list.some((other) => sameJson(other, item));
    const items = [
      ...before.flatMap((item, i) => (lacks(after, item) ? { path: below(i), before: item } : [])),
      ...after.flatMap((item, i) => (lacks(before, item) ? { path: below(i), after: item } : [])),
    ];
    if (items.length > 0) return items;
  }
  return [{ path, before, after }];
}

/** Whether two values differ whatever the unknown parts of `after` turn out to be. */
export function certainlyDiffers(before: Value | undefined, after: Value | undefined): boolean {
  if (after instanceof Unknown) return before === undefined;
  if (Array.isArray(before) && Array.isArray(after)) {
    return before.length !== after.length || after.some((item, i) => certainlyDiffers(before[i], item));
  }
  if (!isValueObject(before) || !isValueObject(after)) return !sameJson(before, after);
  return keysOfBoth(before, after).some((key) => certainlyDiffers(own(before, key), own(after, key)));
}
