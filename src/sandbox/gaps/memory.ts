// For resources that moto lacks, or keeps too little of.
import { entryOf } from '../../core/collections.ts';
import { isObject, own } from '../../core/json.ts';
import type { GapCall } from './gap.ts';

export type Caller = Pick<GapCall, 'region' | 'account'>;

/** Makes a function that gives the caller's own records: those of one account in one region. */
export function regionalRecords<Item>() {
  const all = new Map<string, Map<string | undefined, Item>>();
  return async ({ region, account }: Caller): Promise<Map<string | undefined, Item>> =>
    entryOf(all, `${await account()}/${region}`, () => new Map());
}

/** `base` with `patch` laid over it at every depth. Lists are replaced whole. */
export function overlaid<T extends object>(base: T, patch: object): T {
  const changes = Object.entries(patch).flatMap(([name, value]: [string, unknown]) => {
    const under = own(base as Record<string, unknown>, name);
    return value === undefined
      ? []
      : [[name, isObject(under) && isObject(value) ? overlaid(under, value) : value] as const];
  });
  return { ...base, ...Object.fromEntries(changes) };
}

/** A list of tags without the keys in `removed`, and with `added`. */
export function retagged<Tag extends { Key?: string }>(tags: Tag[] = [], added: Tag[] = [], removed: string[] = []) {
  const gone = [...removed, ...added.map(({ Key }) => Key)];
  return [...tags.filter(({ Key }) => !gone.includes(Key)), ...added];
}
