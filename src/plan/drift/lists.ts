// Pairs the items of a list that AWS may return in any order.
import { isObject, type Json, own, sameJson } from '../../core/json.ts';

/** Members that say which item this is, most telling first. */
const LABELS = [/^(Key|Name|Id|Sid)$/, /^(Policy|Index|Attribute|Parameter)Name$/];

function labelOf(item: Json): Json | undefined {
  if (!isObject(item)) return undefined;
  const [name] = LABELS.flatMap((pattern) =>
    Object.keys(item)
      .filter((key) => pattern.test(key))
      .sort(),
  );
  return name === undefined ? undefined : own(item, name);
}

const keepsItsMembers = (before: Json, after: Json | undefined) =>
  isObject(before) && isObject(after) && Object.keys(before).every((key) => key in after);

/**
 * `kept` has what became of each expected item that is still there, in their order, and `added` the other live ones.
 * `actualOf` gives the expected item itself for a live one that agrees with it.
 */
export function matchItems(
  expected: readonly Json[],
  live: readonly Json[],
  actualOf: (expected: Json, live: Json) => Json | undefined,
): { kept: Json[]; added: Json[] } {
  const free = new Set(live.keys());
  const found = new Map<number, Json | undefined>();
  // An item that says little agrees with several, so it chooses last.
  const choosers = [...expected.entries()].sort(([, a], [, b]) => JSON.stringify(b).length - JSON.stringify(a).length);
  function pair(fits: (one: Json, other: Json) => boolean): void {
    for (const [i, one] of choosers.filter(([index]) => !found.has(index))) {
      const match = [...free].find((j) => fits(one, live[j] ?? null));
      if (match === undefined) continue;
      free.delete(match);
      found.set(i, actualOf(one, live[match] ?? null));
    }
  }
  pair(sameJson);
  pair((one, other) => sameJson(actualOf(one, other), one));
  // AWS keeps one of several equal items.
  for (const [i, one] of choosers) {
    if (!found.has(i) && [...found.values()].some((twin) => sameJson(twin, one))) found.set(i, one);
  }
  pair((one, other) => labelOf(one) !== undefined && sameJson(labelOf(one), labelOf(other)));
  if (free.size === 1 && found.size === expected.length - 1) {
    pair((one, other) => labelOf(one) === undefined && keepsItsMembers(one, actualOf(one, other)));
  }
  return {
    kept: expected.map((_, i) => found.get(i)).filter((item) => item !== undefined),
    added: live.filter((_, j) => free.has(j)),
  };
}
