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
