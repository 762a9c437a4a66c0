import { isObject, mapValues } from '../../core/json.ts';
import { OWNER_TAG_KEY } from '../../core/owner-tag.ts';
import type { Facet } from '../define.ts';
import type { Change, PropertyOf } from '../provider.ts';
import { compareLists } from './facets.ts';
import { text } from './shapes.ts';

export type TagMap = Record<string, string>;
export interface Tag {
  Key: string;
  Value: string;
}

/** Tags in either of the template's shapes, or an API's list, as a map. */
export function tagMap(tags: unknown): TagMap {
  if (!Array.isArray(tags)) return isObject(tags) ? mapValues(tags, text) : {};
  return Object.fromEntries((tags as Partial<Tag>[]).map(({ Key = '', Value = '' }) => [Key, Value]));
}

export function tagList(tags: unknown): Tag[] {
  return Object.entries(tagMap(tags)).map(([Key, Value]) => ({ Key, Value }));
}

/** Live tags without those of AWS and crowfly. */
export function usersTags(tags: unknown): Tag[] {
  return tagList(tags).filter(({ Key }) => !Key.startsWith('aws:') && Key !== OWNER_TAG_KEY);
}

interface TagCalls<Properties> {
  add(tags: Tag[], change: Change<Properties>): Promise<unknown>;
  remove(keys: string[], change: Change<Properties>): Promise<unknown>;
}

/** Changes tags by adding and removing, which leaves other people's tags alone. */
export const tagsFacet = <Properties extends { Tags?: unknown }>(calls: TagCalls<Properties>) =>
  tagsFacetOf<Properties>('Tags', calls);

/** The same, for a type that has another name for its tags. */
export function tagsFacetOf<Properties>(
  property: PropertyOf<Properties>,
  calls: TagCalls<Properties>,
): Facet<Properties> {
  return {
    properties: [property],
    unset: { [property]: null },
    async apply(change) {
      const { put, removed } = compareLists(
        tagList(change.previous[property]),
        tagList(change.properties[property]),
        ({ Key }) => Key,
      );
      if (removed.length > 0)
        await calls.remove(
          removed.map(({ Key }) => Key),
          change,
        );
      if (put.length > 0) await calls.add(put, change);
    },
  };
}
