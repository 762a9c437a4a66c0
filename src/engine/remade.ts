// What a rollback has to make again gets new ids, and whatever held the old ones must be given those.
import { mapStrings, own } from '../core/json.ts';
import type { ResourceRecord } from '../core/stack-state.ts';

export type NewValues = ReadonlyMap<string, string>;

/** From each old `Ref` or attribute to what has taken its place. */
export function newValues(olds: readonly ResourceRecord[], now: ReadonlyMap<string, ResourceRecord>): NewValues {
  const values = new Map<string, string>();
  for (const old of olds) {
    const current = now.get(old.logicalId);
    if (!current) continue;
    const attributes = Object.entries(old.attributes).map(([name, value]) => [value, own(current.attributes, name)]);
    for (const [was, is] of [...attributes, [old.ref, current.ref]]) {
      if (typeof was === 'string' && typeof is === 'string' && was !== '' && was !== is) values.set(was, is);
    }
  }
  return values;
}

/** Only whole strings and whole words are swapped: one address can be the start of another. */
export const withNewValues = <Data>(data: Data, values: NewValues): Data =>
  mapStrings(data, (text) => values.get(text) ?? text.replace(/[\w.-]+/g, (word) => values.get(word) ?? word));
