import { type Json, type JsonObject, keysOfBoth, own, sameJson } from '../../core/json.ts';
import { isWithin, valuesAt, withoutPaths } from '../../core/property-paths.ts';
import type { Handling } from '../../schema/resource-schema.ts';

export type Operation = { op: 'add'; path: string; value: Json } | { op: 'remove'; path: string };

const pointer = (name: string) => `/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`;

/** The create-only values that no read shows. In a patch they would count as changed. */
export const unsendable = ({ createOnly, writeOnly }: Handling, properties: JsonObject) =>
  createOnly.filter(
    (path) => writeOnly.some((outer) => isWithin(path, outer)) && valuesAt(properties, path).length > 0,
  );

/**
 * Cloud Control applies a patch to a live read. Whole properties are set, since a read reorders lists, and only those
 * that the template changed, since a read also holds what other resources attached.
 * Undefined when there is nothing to do. An empty patch still removes the write-only values that it leaves out.
 */
export function patchFor(
  handling: Handling,
  previous: JsonObject,
  wanted: JsonObject,
  live: JsonObject,
): Operation[] | undefined {
  const isFixed = (name: string) => handling.createOnly.some((path) => path.length === 1 && path[0] === name);
  const hidden = (properties: JsonObject) =>
    handling.writeOnly.filter((path) => valuesAt(properties, path).length > 0).map(([name]) => name);
  const names = keysOfBoth(previous, wanted).filter((name) => !isFixed(name));
  const changed = names.filter((name) => !sameJson(own(previous, name), own(wanted, name)));
  const isNeeded = (name: string) =>
    [...hidden(previous), ...hidden(wanted)].includes(name) || !sameJson(own(live, name), own(wanted, name));
  if (!changed.some(isNeeded)) return undefined;
  const sendable = withoutPaths(wanted, unsendable(handling, wanted));
  // No read shows a write-only value, so a patch without it would remove it.
  return names
    .filter((name) => changed.includes(name) || hidden(wanted).includes(name))
    .flatMap((name): Operation[] => {
      const value = own(sendable, name);
      if (value !== undefined) return [{ op: 'add', path: pointer(name), value }];
      return own(live, name) === undefined ? [] : [{ op: 'remove', path: pointer(name) }];
    });
}
