import { ListTagsForResourceCommand, TagResourceCommand, UntagResourceCommand } from '@aws-sdk/client-cloudwatch';
import type { Aws } from '../../aws/aws.ts';
import { cloudWatch } from '../../aws/services/cloudwatch.ts';
import type { Environment } from '../../core/environment.ts';
import { tagsFacet, usersTags } from '../parts/tags.ts';

export const tagsAt = <Properties extends { Tags?: unknown }>(arn: (environment: Environment, id: string) => string) =>
  tagsFacet<Properties>({
    add: (Tags, { aws, environment, id }) =>
      aws.send(cloudWatch, new TagResourceCommand({ ResourceARN: arn(environment, id), Tags })),
    remove: (TagKeys, { aws, environment, id }) =>
      aws.send(cloudWatch, new UntagResourceCommand({ ResourceARN: arn(environment, id), TagKeys })),
  });

export async function liveTags(aws: Aws, ResourceARN: string) {
  return usersTags((await aws.send(cloudWatch, new ListTagsForResourceCommand({ ResourceARN }))).Tags);
}
