import {
  DeleteBucketReplicationCommand,
  GetBucketReplicationCommand,
  PutBucketReplicationCommand,
  type ReplicationRule,
  type ReplicationRuleFilter,
} from '@aws-sdk/client-s3';
import { s3 } from '../../../aws/services/s3.ts';
import type {
  Bucket_ReplicationConfiguration,
  Bucket_ReplicationRule,
  Bucket_ReplicationRuleFilter,
} from '../../../schema/generated/aws-s3.ts';
import { loosely } from '../../parts/shapes.ts';
import { answered } from './answers.ts';
import { filterOf } from './filters.ts';
import { inTwoTurns, setting } from './setting.ts';

function filterToS3({ TagFilter, And, ...rest }: Bucket_ReplicationRuleFilter): ReplicationRuleFilter {
  // CDK writes `And` around a single condition too.
  return { ...rest, ...(TagFilter && { Tag: TagFilter }), ...(And && filterOf(And)) };
}

function toS3({ Id, Filter, ...same }: Bucket_ReplicationRule): ReplicationRule {
  // S3 needs a filter or, in the older form of a rule, a prefix.
  const scope = Filter ? { Filter: filterToS3(Filter) } : { Prefix: same.Prefix ?? '' };
  return loosely({ ...same, ...scope, ID: Id });
}

function fromS3(rule: ReplicationRule) {
  // A template cannot ask for existing objects.
  const { ID, Filter, ExistingObjectReplication: _, ...same } = rule;
  const And = Filter?.And && { Prefix: Filter.And.Prefix, TagFilters: Filter.And.Tags };
  return { ...same, Id: ID, Filter: Filter && { Prefix: Filter.Prefix, TagFilter: Filter.Tag, And } };
}

export const replication = inTwoTurns(
  setting('ReplicationConfiguration', {
    put: (bucket, { Rules, ...rest }) =>
      new PutBucketReplicationCommand({ ...bucket, ReplicationConfiguration: { ...rest, Rules: Rules.map(toS3) } }),
    remove: (bucket) => new DeleteBucketReplicationCommand(bucket),
    async get(aws, bucket) {
      const live = (await aws.sendIfExists(s3, new GetBucketReplicationCommand(bucket)))?.ReplicationConfiguration;
      return live && answered<Bucket_ReplicationConfiguration>({ Role: live.Role, Rules: live.Rules?.map(fromS3) });
    },
  }),
  ({ properties }) => properties.ReplicationConfiguration === undefined,
);
