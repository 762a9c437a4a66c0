import { AddTagsCommand, DescribeTagsCommand, RemoveTagsCommand } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Aws } from '../../aws/aws.ts';
import { elb } from '../../aws/services/elb.ts';
import { unlessEmpty } from '../parts/shapes.ts';
import { tagList, tagsFacet, usersTags } from '../parts/tags.ts';

export const tagsAtCreation = ({ Tags }: { Tags?: unknown }) => unlessEmpty(tagList(Tags));

export const elbTags = <Properties extends { Tags?: unknown }>() =>
  tagsFacet<Properties>({
    add: (Tags, { aws, id }) => aws.send(elb, new AddTagsCommand({ ResourceArns: [id], Tags })),
    remove: (TagKeys, { aws, id }) => aws.send(elb, new RemoveTagsCommand({ ResourceArns: [id], TagKeys })),
  });

export async function readTags(aws: Aws, arn: string) {
  const answer = await aws.sendIfExists(elb, new DescribeTagsCommand({ ResourceArns: [arn] }));
  return usersTags(answer?.TagDescriptions?.[0]?.Tags);
}
