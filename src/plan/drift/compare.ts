// How a live resource differs from the properties that it was given, or that a template would give it.
import { isObject, type Json, type JsonObject, keysOfBoth, own, sameJson, setOwn } from '../../core/json.ts';
import type { ValueChange } from '../../core/plan.ts';
import { holdsSecret } from '../../core/secret-text.ts';
import { differences } from '../differences.ts';
import { matchItems } from './lists.ts';
import { type Described, Place } from './place.ts';
import { canonicalPolicy, canonicalStatement, isPolicy, statementsOf } from './policies.ts';
import { documentIn, isBlank, sameScalar } from './values.ts';

export interface Comparison {
  /** The expected properties with every difference applied: each part that has not drifted stays as it was written. */
  readonly actual: JsonObject;
  /** `before` is what was expected and `after` what AWS has, which may be a secret that someone put there. */
  readonly differences: ValueChange[];
}

type Maybe = Json | undefined;

const agrees = (expected: Maybe, live: Maybe, place: Place) => sameJson(actualOf(expected, live, place), expected);

function actualMembers(expected: JsonObject, live: JsonObject, place: Place): JsonObject {
  const actual: JsonObject = {};
  for (const key of keysOfBoth(expected, live)) {
    const value = actualOf(own(expected, key), own(live, key), place.member(key));
    if (value !== undefined) setOwn(actual, key, value);
  }
  return actual;
}

function actualItems(expected: Json[], live: Json[], place: Place): Json[] {
  const item = place.item();
  if (place.isOrdered)
    return live.map((value, i) => (i < expected.length ? actualOf(expected[i], value, item) : value) ?? value);
  const { kept, added } = matchItems(expected, live, (one, other) => actualOf(one, other, item));
  return place.isPadded ? kept : [...kept, ...added];
}

function actualPolicy(expected: JsonObject, live: JsonObject, place: Place): JsonObject {
  const within = place.document({ ordered: false });
  const canonical = canonicalPolicy(expected);
  if (sameJson(actualMembers(canonical, canonicalPolicy(live, expected), within), canonical)) return expected;
  const { kept, added } = matchItems(statementsOf(expected), statementsOf(live), (one, other) =>
    agrees(canonicalStatement(one), canonicalStatement(other), within) ? one : other,
  );
  return { ...live, Statement: [...kept, ...added] };
}

/** Documents come as text or as data, whichever way they were given. */
function actualDocument(expected: Json, live: Json, place: Place): Json {
  const [wanted, found] = [documentIn(expected), documentIn(live)];
  if (wanted === undefined || found === undefined || Array.isArray(wanted) !== Array.isArray(found)) return live;
  const actual = actualOf(wanted, found, place.document({ ordered: true })) ?? found;
  if (sameJson(actual, wanted)) return expected;
  return typeof expected === 'string' ? JSON.stringify(actual) : actual;
}

/** Nothing was asked for, so AWS's value counts only where it is known not to be a default. */
function unasked(live: Json, place: Place): Maybe {
  if (isObject(live) && isObject(place.unset)) return agrees(place.unset, live, place) ? undefined : live;
  if (isBlank(live) && place.isExhaustive && isBlank(place.unset)) return undefined;
  if (place.unset !== undefined && place.unset !== null) {
    return live === '' || sameJson(live, []) || agrees(place.unset, live, place) ? undefined : live;
  }
  if (place.isExhaustive) return live;
  const members = isObject(live) && place.isStructure ? actualMembers({}, live, place) : {};
  return Object.keys(members).length > 0 ? members : undefined;
}

function unshown(expected: Json, place: Place): Maybe {
  if (place.isWriteOnly || sameJson(expected, place.unset) || (isBlank(expected) && !place.isEntry)) return expected;
  return isObject(expected) && !place.isEntry && agrees(expected, {}, place) ? expected : undefined;
}

function isRespelled(expected: Json, live: Json, place: Place): boolean {
  if (place.same?.(expected, live)) return true;
  const spelled = place.spelling && [expected, live].map(place.spelling);
  return spelled !== undefined && !sameJson(spelled, [expected, live]) && agrees(spelled[0], spelled[1], place);
}

function actualOf(expected: Maybe, shown: Maybe, place: Place): Maybe {
  if (place.isIgnored || sameJson(expected, shown)) return expected;
  const live = place.withoutMarks(shown, expected);
  if (live === undefined || live === null) return expected === undefined ? undefined : unshown(expected, place);
  if (expected === undefined || expected === null) return (place.isEntry ? live : unasked(live, place)) ?? expected;
  // The secret may have been rotated since, which leaves nothing to compare with.
  if (typeof expected === 'string' && holdsSecret(expected)) return expected;
  if (isRespelled(expected, live, place)) return expected;
  if (Array.isArray(expected) && Array.isArray(live)) return actualItems(expected, live, place);
  if (isPolicy(expected) && isPolicy(live)) return actualPolicy(expected, live, place);
  if (isObject(expected) && isObject(live)) return actualMembers(expected, live, place);
  if (sameScalar(expected, live, { byName: !place.isVerbatim })) return expected;
  return actualDocument(expected, live, place);
}

/**
 * `live` is what the provider's `read` gave. `steered` are dotted paths that something else sets: see `steeredPaths`.
 * A value that holds a secret reference is not compared.
 */
export function compareWithLive(
  type: Described,
  expected: JsonObject,
  live: Partial<JsonObject>,
  steered: readonly string[] = [],
): Comparison {
  const actual = actualMembers(expected, live as JsonObject, Place.root(type, expected, steered));
  return { actual, differences: differences(expected, actual) };
}
