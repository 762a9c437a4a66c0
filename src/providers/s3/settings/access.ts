// Who may use a bucket, apart from its policy.
import {
  type BucketCannedACL,
  DeleteBucketOwnershipControlsCommand,
  GetBucketAclCommand,
  type GetBucketAclOutput,
  GetBucketOwnershipControlsCommand,
  GetPublicAccessBlockCommand,
  type OwnershipControls,
  PutBucketAclCommand,
  PutBucketOwnershipControlsCommand,
  PutPublicAccessBlockCommand,
} from '@aws-sdk/client-s3';
import { tolerating } from '../../../aws/aws-error.ts';
import { s3 } from '../../../aws/services/s3.ts';
import { CrowflyError } from '../../../core/errors.ts';
import { own, sameJson } from '../../../core/json.ts';
import type { Bucket } from '../../../schema/generated/aws-s3.ts';
import { KEEP } from '../../parts/facets.ts';
import { keysOf } from '../../parts/shapes.ts';
import { addressOf } from '../buckets.ts';
import { inTwoTurns, setting } from './setting.ts';

export const ownership = setting('OwnershipControls', {
  put: (bucket, controls) =>
    new PutBucketOwnershipControlsCommand({ ...bucket, OwnershipControls: controls as OwnershipControls }),
  remove: (bucket) => new DeleteBucketOwnershipControlsCommand(bucket),
  async get(aws, bucket) {
    const Rules = (await aws.sendIfExists(s3, new GetBucketOwnershipControlsCommand(bucket)))?.OwnershipControls?.Rules;
    return Rules && { Rules };
  },
});

export const publicAccessBlock = setting('PublicAccessBlockConfiguration', {
  put: (bucket, PublicAccessBlockConfiguration) =>
    new PutPublicAccessBlockCommand({ ...bucket, PublicAccessBlockConfiguration }),
  // As in CloudFormation. Deleting the block would leave the bucket more open than a new one.
  remove: KEEP,
  get: async (aws, bucket) =>
    (await aws.sendIfExists(s3, new GetPublicAccessBlockCommand(bucket)))?.PublicAccessBlockConfiguration,
});

/** Each canned ACL, and what it grants to others than the owner. */
const CANNED = {
  Private: { acl: 'private', grants: [] },
  PublicRead: { acl: 'public-read', grants: ['AllUsers READ'] },
  PublicReadWrite: { acl: 'public-read-write', grants: ['AllUsers READ', 'AllUsers WRITE'] },
  AuthenticatedRead: { acl: 'authenticated-read', grants: ['AuthenticatedUsers READ'] },
  LogDeliveryWrite: { acl: 'log-delivery-write', grants: ['LogDelivery READ_ACP', 'LogDelivery WRITE'] },
  AwsExecRead: { acl: 'aws-exec-read', grants: ['CanonicalUser READ'] },
  // These two concern objects; on a bucket S3 ignores them.
  BucketOwnerRead: { acl: 'private', grants: [] },
  BucketOwnerFullControl: { acl: 'private', grants: [] },
};

const aclOf = ({ AccessControl = 'Private' }: Partial<Bucket>) => own(CANNED, AccessControl)?.acl;

function accessControlOf({ Owner, Grants = [] }: GetBucketAclOutput) {
  const grants = Grants.filter(({ Grantee }) => Grantee?.ID !== Owner?.ID)
    .map(({ Grantee, Permission }) => `${Grantee?.URI?.split('/').at(-1) ?? Grantee?.Type} ${Permission}`)
    .toSorted();
  return keysOf(CANNED).find((name) => sameJson(CANNED[name].grants, grants));
}

export const accessControl = inTwoTurns(
  {
    properties: ['AccessControl'],
    async apply(change) {
      const acl = aclOf(change.properties);
      if (!acl) {
        throw new CrowflyError({
          code: 'invalid-property',
          summary: `AccessControl "${change.properties.AccessControl}" is no canned ACL`,
          next: `use one of ${keysOf(CANNED).join(', ')}.`,
        });
      }
      if (acl === aclOf(change.previous)) return;
      const put = change.aws.send(s3, new PutBucketAclCommand({ ...addressOf(change), ACL: acl as BucketCannedACL }));
      // A bucket whose ACLs are off is private, and refuses to be told so.
      await (acl === 'private' ? tolerating(put, 'AccessControlListNotSupported') : put);
    },
    read: async (aws, bucket) => ({
      AccessControl: accessControlOf(await aws.send(s3, new GetBucketAclCommand(bucket))),
    }),
  },
  ({ properties }) => aclOf(properties) === 'private',
);
