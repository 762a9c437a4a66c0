import { DeleteBucketTaggingCommand, GetBucketTaggingCommand, PutBucketTaggingCommand } from '@aws-sdk/client-s3';
import type { Aws } from '../../../aws/aws.ts';
import { s3 } from '../../../aws/services/s3.ts';
import { tagList, tagMap, usersTags } from '../../parts/tags.ts';
import { addressOf, type BucketAddress } from '../buckets.ts';
import type { Setting } from './setting.ts';

const liveTags = async (aws: Aws, bucket: BucketAddress) =>
  tagList((await aws.sendIfExists(s3, new GetBucketTaggingCommand(bucket)))?.TagSet);

/** S3 replaces the whole set, so the tags of AWS and of other people are read first and sent back. */
export const tags: Setting = {
  properties: ['Tags'],
  async apply(change) {
    const { aws, previous, properties } = change;
    const bucket = addressOf(change);
    const ours = { ...tagMap(previous.Tags), ...tagMap(properties.Tags) };
    const others = (await liveTags(aws, bucket)).filter(({ Key }) => !Object.hasOwn(ours, Key));
    const TagSet = [...others, ...tagList(properties.Tags)];
    if (TagSet.length > 0) await aws.send(s3, new PutBucketTaggingCommand({ ...bucket, Tagging: { TagSet } }));
    else await aws.sendIfExists(s3, new DeleteBucketTaggingCommand(bucket));
  },
  read: async (aws, bucket) => ({ Tags: usersTags(await liveTags(aws, bucket)) }),
};
