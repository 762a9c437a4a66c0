import { ListTagsForResourceCommand, TagResourceCommand, UntagResourceCommand } from '@aws-sdk/client-servicediscovery';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { cloudMap } from '../../aws/services/cloud-map.ts';
import { text } from '../parts/shapes.ts';
import { tagsFacet, usersTags } from '../parts/tags.ts';
import type { Physical } from '../provider.ts';

const arnOf = ({ attributes }: Physical) => text(present(attributes.Arn, 'an ARN'));

export const cloudMapTags = <Properties extends { Tags?: unknown }>() =>
  tagsFacet<Properties>({
    add: (Tags, change) => change.aws.send(cloudMap, new TagResourceCommand({ ResourceARN: arnOf(change), Tags })),
    remove: (TagKeys, change) =>
      change.aws.send(cloudMap, new UntagResourceCommand({ ResourceARN: arnOf(change), TagKeys })),
  });

export async function readTags(aws: Aws, ResourceARN: string | undefined) {
  return usersTags((await aws.sendIfExists(cloudMap, new ListTagsForResourceCommand({ ResourceARN })))?.Tags);
}
