import type { Aws } from '../../../aws/aws.ts';
import type { Command } from '../../../aws/command.ts';
import { s3 } from '../../../aws/services/s3.ts';
import type { Bucket } from '../../../schema/generated/aws-s3.ts';
import type { Facet } from '../../define.ts';
import { facetsOf, KEEP } from '../../parts/facets.ts';
import { unlessEmpty } from '../../parts/shapes.ts';
import type { Change, PropertyOf } from '../../provider.ts';
import { addressOf, type BucketAddress } from '../buckets.ts';
import { whereOffered } from './answers.ts';

/** A facet of a bucket, with the way to read it back. S3 has separate calls for each. */
export interface Setting extends Facet<Bucket> {
  read?(aws: Aws, bucket: BucketAddress): Promise<Partial<Bucket>>;
}

interface Calls<Value> {
  put(bucket: BucketAddress, value: Value): Command<unknown>;
  remove: ((bucket: BucketAddress) => Command<unknown>) | typeof KEEP;
  get(aws: Aws, bucket: BucketAddress): Promise<Value | undefined>;
}

const facets = facetsOf<Bucket>();

/** A property that one call replaces as a whole. */
export function setting<Key extends PropertyOf<Bucket>>(
  property: Key,
  calls: Calls<NonNullable<Bucket[Key]>>,
): Setting {
  const { remove } = calls;
  return {
    ...facets.putOrRemove(property, {
      put: (value, change) => change.aws.send(s3, calls.put(addressOf(change), value)),
      remove: async (change) => remove === KEEP || whereOffered(change.aws.sendIfExists(s3, remove(addressOf(change)))),
    }),
    ...(remove === KEEP && { unset: {} }),
    async read(aws, bucket) {
      const value = await calls.get(aws, bucket);
      return value === undefined ? {} : { [property]: value };
    },
  };
}

/** Splits a setting that must come before others when `isEarly`, and after them otherwise. */
export function inTwoTurns(
  whole: Setting,
  isEarly: (change: Change<Bucket>) => boolean,
): Record<'early' | 'late', Setting> {
  return {
    early: { ...whole, when: isEarly },
    late: { ...whole, when: (change) => !isEarly(change), read: undefined },
  };
}

type ListProperty = `${'Analytics' | 'IntelligentTiering' | 'Inventory' | 'Metrics'}Configurations`;

interface ListCalls<Item> {
  put(address: BucketAddress & { Id: string }, item: Item): Command<unknown>;
  remove(address: BucketAddress & { Id: string }): Command<unknown>;
  list(aws: Aws, bucket: BucketAddress): Promise<Item[]>;
}

/** A list of configurations, each put and deleted by its `Id`. */
export function listSetting<Key extends ListProperty>(
  property: Key,
  calls: ListCalls<NonNullable<Bucket[Key]>[number]>,
): Setting {
  return {
    ...facets.members<ListProperty>(property, {
      key: ({ Id }) => Id,
      put: (item, change) => change.aws.send(s3, calls.put({ ...addressOf(change), Id: item.Id }, item)),
      remove: ({ Id }, change) => change.aws.sendIfExists(s3, calls.remove({ ...addressOf(change), Id })),
    }),
    read: async (aws, bucket) => ({ [property]: unlessEmpty(await calls.list(aws, bucket)) }),
  };
}
