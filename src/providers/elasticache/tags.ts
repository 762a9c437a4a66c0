import {
  AddTagsToResourceCommand,
  ListTagsForResourceCommand,
  RemoveTagsFromResourceCommand,
} from '@aws-sdk/client-elasticache';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { elastiCache } from '../../aws/services/elasticache.ts';
import { arnOf } from '../../core/environment.ts';
import { tagsFacet, usersTags } from '../parts/tags.ts';
import type { Context } from '../provider.ts';

type ArnKind = 'cluster' | 'replicationgroup' | 'subnetgroup';
type Located = Context & { readonly id: string };

const arn = (kind: ArnKind, { environment, id }: Located) =>
  arnOf(environment, 'elasticache', `${kind}:${id.toLowerCase()}`);

/** A cache takes tags only while it is available, so `store` is waited for. */
export const cacheTags = <Properties extends { Tags?: unknown }>(
  kind: ArnKind,
  store?: { idle(aws: Aws, id: string): Promise<unknown> },
) =>
  tagsFacet<Properties>({
    async add(Tags, change) {
      await store?.idle(change.aws, change.id);
      await change.aws.send(elastiCache, new AddTagsToResourceCommand({ ResourceName: arn(kind, change), Tags }));
    },
    async remove(TagKeys, change) {
      await store?.idle(change.aws, change.id);
      const request = new RemoveTagsFromResourceCommand({ ResourceName: arn(kind, change), TagKeys });
      await tolerating(change.aws.send(elastiCache, request), 'TagNotFoundFault');
    },
  });

export async function readTags(kind: ArnKind, resource: Located) {
  const request = new ListTagsForResourceCommand({ ResourceName: arn(kind, resource) });
  return usersTags((await resource.aws.send(elastiCache, request)).TagList);
}
