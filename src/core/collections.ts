/** The map's entry, made on first use. */
export function entryOf<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as V;
}

export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

/** Like Promise.all, but leaves nothing running behind a failure. */
export async function allFinished<T>(work: Iterable<Promise<T>>): Promise<T[]> {
  const results = await Promise.allSettled(work);
  return results.map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}

/** The members among `keys` that have a value. */
export function pick<T extends object, Key extends keyof T>(source: T, keys: readonly Key[]): Pick<T, Key> {
  const given = keys.filter((key) => source[key] !== undefined);
  return Object.fromEntries(given.map((key) => [key, source[key]])) as Pick<T, Key>;
}

/**
 * `{ ...base, ...more }`, for objects that are made by the thousand. Node 20 gives each result of a literal that begins
 * with a spread and adds keys a hidden class of its own, which is slow to make and to read. Not for users' keys.
 */
export const extended = <Base extends object, More extends object>(
  base: Base,
  more: More,
): Omit<Base, keyof More> & More => Object.assign({}, base, more);

/** The items by key, in their order. */
export function groupedBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) entryOf(groups, keyOf(item), () => []).push(item);
  return groups;
}
