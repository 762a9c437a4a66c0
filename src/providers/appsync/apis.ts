import { ListGraphqlApisCommand } from '@aws-sdk/client-appsync';
import type { Aws } from '../../aws/aws.ts';
import { appSync } from '../../aws/services/appsync.ts';
import { allFinished } from '../../core/collections.ts';

export function allApis(aws: Aws) {
  return aws.all(
    appSync,
    (nextToken) => new ListGraphqlApisCommand({ nextToken, maxResults: 25 }),
    (page) => [page.graphqlApis, page.nextToken],
  );
}

/** The ids of one kind of thing across all APIs. */
export async function acrossApis(aws: Aws, idsIn: (apiId: string) => Promise<string[]>) {
  const apiIds = (await allApis(aws)).flatMap(({ apiId }) => apiId ?? []);
  return (await allFinished(apiIds.map(idsIn))).flat();
}
