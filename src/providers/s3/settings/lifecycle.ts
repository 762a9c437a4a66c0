import {
  DeleteBucketLifecycleCommand,
  GetBucketLifecycleConfigurationCommand,
  type LifecycleRule,
  PutBucketLifecycleConfigurationCommand,
} from '@aws-sdk/client-s3';
import { s3 } from '../../../aws/services/s3.ts';
import { CrowflyError } from '../../../core/errors.ts';
import type { Bucket_Rule } from '../../../schema/generated/aws-s3.ts';
import { loosely, unlessEmpty } from '../../parts/shapes.ts';
import { answered } from './answers.ts';
import { conditionsOf, filterOf } from './filters.ts';
import { setting } from './setting.ts';

const ISO_DATE = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(Z|[+-]\d\d:\d\d)?$/;

/** In UTC unless it names a zone, wherever this machine is. */
function dateOf(written: string | undefined): Date | undefined {
  if (written === undefined) return undefined;
  const [, day = '', time = 'T00:00', zone = 'Z'] = ISO_DATE.exec(written) ?? [];
  const date = new Date(day + time + zone);
  // JavaScript would take 30 February for a day in March.
  if (!Number.isNaN(date.getTime()) && new Date(day).toISOString().startsWith(day)) return date;
  throw new CrowflyError({
    code: 'invalid-property',
    summary: `"${written}" in LifecycleConfiguration is not a date`,
    next: 'write it like 2030-01-31T00:00:00Z.',
  });
}

const dateText = (date: Date | undefined) => date?.toISOString().replace('.000Z', 'Z');

/** Older templates give one transition, in a property of its own. */
const joined = <T>(one: T | undefined, many: T[] = []) => unlessEmpty(one ? [one, ...many] : many);

function expirationOf(
  Days: number | undefined,
  date: string | undefined,
  ExpiredObjectDeleteMarker: boolean | undefined,
) {
  if (Days === undefined && date === undefined) {
    return ExpiredObjectDeleteMarker === undefined ? undefined : { ExpiredObjectDeleteMarker };
  }
  // S3 refuses the flag next to an expiry even when it is false, which is how CDK often writes it.
  return { Days, Date: dateOf(date), ExpiredObjectDeleteMarker: ExpiredObjectDeleteMarker || undefined };
}

function noncurrentExpirationOf(rule: Bucket_Rule) {
  const { NoncurrentVersionExpiration, NoncurrentVersionExpirationInDays: NoncurrentDays } = rule;
  if (NoncurrentDays === undefined) return NoncurrentVersionExpiration;
  if (NoncurrentVersionExpiration === undefined) return { NoncurrentDays };
  throw new CrowflyError({
    code: 'invalid-property',
    summary: 'a lifecycle rule has both NoncurrentVersionExpiration and NoncurrentVersionExpirationInDays',
    next: 'keep only NoncurrentVersionExpiration.',
  });
}

function toS3(rule: Bucket_Rule): LifecycleRule {
  // Whatever is not named here goes on to S3, so that no condition of a newer schema can be lost.
  const {
    Id,
    Prefix,
    TagFilters,
    ObjectSizeGreaterThan,
    ObjectSizeLessThan,
    ExpirationInDays,
    ExpirationDate,
    ExpiredObjectDeleteMarker,
    Transition,
    Transitions,
    NoncurrentVersionExpirationInDays: _,
    NoncurrentVersionTransition,
    NoncurrentVersionTransitions,
    ...same
  } = rule;
  return loosely({
    ...same,
    ID: Id,
    Filter: filterOf({ Prefix, TagFilters, ObjectSizeGreaterThan, ObjectSizeLessThan }) ?? { Prefix: '' },
    Expiration: expirationOf(ExpirationInDays, ExpirationDate, ExpiredObjectDeleteMarker),
    Transitions: joined(Transition, Transitions)?.map(({ TransitionInDays, TransitionDate, ...rest }) => ({
      ...rest,
      Days: TransitionInDays,
      Date: dateOf(TransitionDate),
    })),
    NoncurrentVersionExpiration: noncurrentExpirationOf(rule),
    NoncurrentVersionTransitions: joined(NoncurrentVersionTransition, NoncurrentVersionTransitions)?.map(
      ({ TransitionInDays, ...rest }) => ({ ...rest, NoncurrentDays: TransitionInDays }),
    ),
  });
}

function fromS3({ ID, Prefix, Filter, Expiration, Transitions, NoncurrentVersionTransitions, ...same }: LifecycleRule) {
  return answered<Bucket_Rule>({
    ...same,
    ...conditionsOf(Filter ?? { Prefix }),
    Id: ID,
    ExpirationInDays: Expiration?.Days,
    ExpirationDate: dateText(Expiration?.Date),
    ExpiredObjectDeleteMarker: Expiration?.ExpiredObjectDeleteMarker,
    Transitions: Transitions?.map(({ Days, Date: date, ...rest }) => ({
      ...rest,
      TransitionInDays: Days,
      TransitionDate: dateText(date),
    })),
    NoncurrentVersionTransitions: NoncurrentVersionTransitions?.map(({ NoncurrentDays, ...rest }) => ({
      ...rest,
      TransitionInDays: NoncurrentDays,
    })),
  });
}

export const lifecycle = setting('LifecycleConfiguration', {
  put: (bucket, { Rules, ...rest }) =>
    new PutBucketLifecycleConfigurationCommand(
      loosely({ ...bucket, ...rest, LifecycleConfiguration: { Rules: Rules.map(toS3) } }),
    ),
  remove: (bucket) => new DeleteBucketLifecycleCommand(bucket),
  async get(aws, bucket) {
    const { Rules, TransitionDefaultMinimumObjectSize } =
      (await aws.sendIfExists(s3, new GetBucketLifecycleConfigurationCommand(bucket))) ?? {};
    return Rules && { Rules: Rules.map(fromS3), TransitionDefaultMinimumObjectSize };
  },
});
