import { ListTagsForResourceCommand, TagResourceCommand, UntagResourceCommand } from '@aws-sdk/client-sfn';
import type { Aws } from '../../aws/aws.ts';
import { stepFunctions } from '../../aws/services/step-functions.ts';
import { unlessEmpty } from '../parts/shapes.ts';
import { tagList, tagsFacet, usersTags } from '../parts/tags.ts';

export const apiTags = (tags: unknown) =>
  unlessEmpty(tagList(tags).map(({ Key, Value }) => ({ key: Key, value: Value })));

export const tagsByArn = <Properties extends { Tags?: unknown }>() =>
  tagsFacet<Properties>({
    add: (added, { aws, id }) =>
      aws.send(stepFunctions, new TagResourceCommand({ resourceArn: id, tags: apiTags(added) })),
    remove: (tagKeys, { aws, id }) => aws.send(stepFunctions, new UntagResourceCommand({ resourceArn: id, tagKeys })),
  });

export async function liveTags(aws: Aws, resourceArn: string) {
  const { tags = [] } = await aws.send(stepFunctions, new ListTagsForResourceCommand({ resourceArn }));
  return usersTags(tags.map(({ key, value }) => ({ Key: key, Value: value })));
}
