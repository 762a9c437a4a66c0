import { GetObjectLockConfigurationCommand, PutObjectLockConfigurationCommand } from '@aws-sdk/client-s3';
import type { Aws } from '../../../aws/aws.ts';
import { s3 } from '../../../aws/services/s3.ts';
import { CrowflyError } from '../../../core/errors.ts';
import { loosely } from '../../parts/shapes.ts';
import { addressOf, type BucketAddress } from '../buckets.ts';
import type { Setting } from './setting.ts';

async function liveLock(aws: Aws, bucket: BucketAddress) {
  const lock = (await aws.sendIfExists(s3, new GetObjectLockConfigurationCommand(bucket)))?.ObjectLockConfiguration;
  return lock?.ObjectLockEnabled === 'Enabled' ? lock : undefined;
}

/** Object Lock can be turned on at any time, and never off. Only its default retention can be taken away. */
export const objectLock: Setting = {
  properties: ['ObjectLockEnabled', 'ObjectLockConfiguration'],
  async apply(change) {
    const { aws, id, properties } = change;
    const { ObjectLockEnabled, ObjectLockConfiguration } = properties;
    const bucket = addressOf(change);
    if (!ObjectLockEnabled && !ObjectLockConfiguration) {
      // Taking the retention away would turn the lock on, in a bucket that has none.
      if (!(await liveLock(aws, bucket))) return;
      if (ObjectLockEnabled === false) {
        throw new CrowflyError({
          code: 'immutable-property',
          summary: `Object Lock cannot be turned off for bucket "${id}"`,
          next: 'set ObjectLockEnabled back to true, or move to a new bucket.',
        });
      }
    }
    const configuration = { ObjectLockEnabled: 'Enabled', ...ObjectLockConfiguration };
    await aws.send(
      s3,
      new PutObjectLockConfigurationCommand({ ...bucket, ObjectLockConfiguration: loosely(configuration) }),
    );
  },
  async read(aws, bucket) {
    const lock = await liveLock(aws, bucket);
    return { ObjectLockEnabled: lock !== undefined, ObjectLockConfiguration: lock };
  },
};
