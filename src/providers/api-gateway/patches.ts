// API Gateway is updated by patch operations. A field turns the edit of one value into those.
import type { PatchOperation } from '@aws-sdk/client-api-gateway';
import { keysOfBoth, own, sameJson } from '../../core/json.ts';
import type { Facet } from '../define.ts';
import { KEEP } from '../parts/facets.ts';
import { keysOf, text } from '../parts/shapes.ts';
import type { Change, Progress } from '../provider.ts';

/** `had` says what is ours to remove. `live` says what is left to do: adding or removing twice is refused. */
export interface Edit<Value> {
  readonly had?: Value;
  readonly wants?: Value;
  readonly live?: Value;
}

export type Field<Value> = (edit: Edit<Value>) => PatchOperation[];
export type Fields<Shape> = { readonly [Key in keyof Shape]?: Field<NonNullable<Shape[Key]>> };
/** How a value that is not there yet is set. It differs from path to path. */
type Setter = 'add' | 'replace';

export const escaped = (key: string) => key.replaceAll('/', '~1');

/** A value that is replaced, by `reset` when it is removed. */
export function scalar(path: string, reset: string | number | boolean | typeof KEEP = ''): Field<unknown> {
  return ({ had, wants, live }) => {
    const value = wants ?? reset;
    if (value === KEEP || sameJson(had, wants) || sameJson(live, value)) return [];
    return [{ op: 'replace', path, value: text(value) }];
  };
}

/** A set of strings. `at` gives the path and value that name a member. Additions come first: some sets cannot be empty. */
export function members(at: (member: string) => Omit<PatchOperation, 'op'>): Field<string[]> {
  return ({ had = [], wants = [], live = [] }) => [
    ...wants.filter((member) => !live.includes(member)).map((member) => ({ op: 'add' as const, ...at(member) })),
    ...had
      .filter((member) => !wants.includes(member) && live.includes(member))
      .map((member) => ({ op: 'remove' as const, ...at(member) })),
  ];
}

export const membersAt = (path: string) => members((value) => ({ path, value }));

/** A map, with a field for each key. */
export function keyed<Value>(fieldOf: (key: string) => Field<Value>): Field<Record<string, Value>> {
  return ({ had, wants, live }) =>
    keysOfBoth(had ?? {}, wants ?? {}).flatMap((key) =>
      fieldOf(key)({ had: own(had, key), wants: own(wants, key), live: own(live, key) }),
    );
}

/** A map of plain values. */
export function entries(path: string, setter: Setter): Field<Record<string, unknown>> {
  return keyed((key) => ({ wants, live }) => {
    const at = `${path}/${escaped(key)}`;
    if (sameJson(wants, live)) return [];
    if (wants === undefined) return [{ op: 'remove', path: at }];
    return [{ op: live === undefined ? setter : 'replace', path: at, value: text(wants) }];
  });
}

/**
 * Settings that are set one by one but removed only as a whole, so that losing one means starting afresh.
 * `leaves` gives them by their paths below `path`.
 */
export function group<Value>(
  path: string,
  setter: Setter,
  leaves: (value: Value) => Record<string, unknown>,
): Field<Value> {
  const given = (value: Value | undefined) =>
    new Map(Object.entries(value === undefined ? {} : leaves(value)).filter(([, leaf]) => leaf !== undefined));
  return ({ had, wants, live }) => {
    if (sameJson(had, wants)) return [];
    const wanted = given(wants);
    const clears = live !== undefined && [...given(had).keys()].some((leaf) => !wanted.has(leaf));
    const op = clears || live === undefined ? setter : 'replace';
    return [
      ...(clears ? [{ op: 'remove' as const, path }] : []),
      ...[...wanted].map(([leaf, value]) => ({ op, path: `${path}/${leaf}`, value: text(value) })),
    ];
  };
}

/** A field for a value that must first take another shape. */
export function converted<From, To>(convert: (value: From) => To, field: Field<To>): Field<From> {
  const ifGiven = (value: From | undefined) => (value === undefined ? undefined : convert(value));
  return ({ had, wants, live }) => field({ had: ifGiven(had), wants: ifGiven(wants), live: ifGiven(live) });
}

/** An object, with a field for each member. */
export function nested<Shape>(fields: Fields<Shape>): Field<Partial<Shape>> {
  return ({ had, wants, live }) =>
    keysOf(fields).flatMap((key) => {
      if (sameJson(had?.[key], wants?.[key])) return [];
      const [before, after, now] = [had, wants, live].map((shape) => shape?.[key] ?? undefined);
      return fields[key]?.({ had: before, wants: after, live: now }) ?? [];
    });
}

interface PatchCalls<Properties> {
  send(patchOperations: PatchOperation[], change: Change<Properties>): Promise<Progress | void>;
  /** The live settings in the template's shape. Needed unless every field is a `scalar`. */
  read?(change: Change<Properties>): Promise<Partial<Properties>>;
  /** Every `replace` works whatever is live, so a patch with nothing else needs no read. */
  readonly replacesBlindly?: boolean;
}

/** The facet that applies the edits of all these fields in one call. */
export function patched<Properties>(fields: Fields<Properties>, calls: PatchCalls<Properties>): Facet<Properties> {
  return {
    properties: keysOf(fields),
    async apply(change) {
      const { previous: had, properties: wants } = change;
      const towards = (live: Partial<Properties>) => nested(fields)({ had, wants, live });
      const assumed = towards(had);
      const isSafe = calls.replacesBlindly && assumed.every(({ op }) => op === 'replace');
      const operations = calls.read && !isSafe ? towards(await calls.read(change)) : assumed;
      return operations.length > 0 ? calls.send(operations, change) : { ready: true };
    },
  };
}
