// A template lists the conditions that select objects side by side. S3 takes one by itself, and several under `And`.
import type { Tag } from '@aws-sdk/client-s3';
import { pick, unlessEmpty } from '../../parts/shapes.ts';
import { tagList } from '../../parts/tags.ts';

interface Scalars {
  Prefix?: string;
  ObjectSizeGreaterThan?: number;
  ObjectSizeLessThan?: number;
  AccessPointArn?: string;
}
const SCALARS = ['Prefix', 'ObjectSizeGreaterThan', 'ObjectSizeLessThan', 'AccessPointArn'] as const;

type Conditions = Scalars & { TagFilters?: Tag[] };
type Filter = Scalars & { Tag?: Tag; And?: Scalars & { Tags?: Tag[] } };

/** Undefined when there is no condition, which selects every object. */
export function filterOf({ TagFilters = [], ...scalars }: Conditions): Filter | undefined {
  // Every key starts with the empty prefix. A size of 0, though, is a condition.
  const given = pick({ ...scalars, Prefix: scalars.Prefix || undefined }, SCALARS);
  const count = Object.keys(given).length + TagFilters.length;
  if (count > 1) return { And: { ...given, Tags: unlessEmpty(TagFilters) } };
  return TagFilters[0] ? { Tag: TagFilters[0] } : unlessEmpty(given);
}

export function conditionsOf({ And, Tag, ...alone }: Filter = {}) {
  const scalars = And ?? alone;
  const tags = And?.Tags ?? (Tag ? [Tag] : []);
  return {
    ...pick({ ...scalars, Prefix: scalars.Prefix || undefined }, SCALARS),
    // One by one, because a filter may name a key twice.
    TagFilters: unlessEmpty(tags.flatMap((tag) => tagList([tag]))),
  };
}
