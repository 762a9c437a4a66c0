import { GetResourcesCommand, type GetResourcesInput } from '@aws-sdk/client-resource-groups-tagging-api';
import type { Aws } from './aws.ts';
import { tagging } from './services/tagging.ts';

export interface TaggedResource {
  readonly arn: string;
  readonly tags: ReadonlyMap<string, string>;
}

/** What the region's tag index has. It lags: new resources can be missing, and deleted ones can stay for hours. */
export async function taggedResources(aws: Aws, query: GetResourcesInput): Promise<TaggedResource[]> {
  const found = await aws.all(
    tagging,
    (PaginationToken) => new GetResourcesCommand({ ...query, PaginationToken }),
    (page) => [page.ResourceTagMappingList, page.PaginationToken],
  );
  return found.flatMap(({ ResourceARN: arn, Tags = [] }) =>
    arn ? { arn, tags: new Map(Tags.map(({ Key = '', Value = '' }) => [Key, Value])) } : [],
  );
}
