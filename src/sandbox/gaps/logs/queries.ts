import { randomUUID } from 'node:crypto';
import type {
  DeleteQueryDefinitionRequest,
  DescribeQueryDefinitionsRequest,
  PutQueryDefinitionRequest,
  QueryDefinition,
} from '@aws-sdk/client-cloudwatch-logs';
import { entryOf } from '../../../core/collections.ts';
import { type GapCall, type Gaps, ServiceError } from '../gap.ts';

const absent = () =>
  new ServiceError({ code: 'ResourceNotFoundException', message: 'The specified query definition does not exist.' });

/** moto has no saved queries. */
export const queryGaps: Gaps = () => {
  const regions = new Map<string, Map<string | undefined, QueryDefinition>>();
  const idsByToken = new Map<string, string>();
  const queriesOf = async ({ region, account }: Pick<GapCall, 'region' | 'account'>) =>
    entryOf(regions, `${await account()}/${region}`, () => new Map<string | undefined, QueryDefinition>());
  return {
    async PutQueryDefinition(call: GapCall<PutQueryDefinitionRequest>) {
      const { clientToken = randomUUID(), queryDefinitionId: given, ...query } = call.input;
      const queries = await queriesOf(call);
      if (given && !queries.has(given)) throw absent();
      const queryDefinitionId = given ?? entryOf(idsByToken, clientToken, randomUUID);
      queries.set(queryDefinitionId, { queryLanguage: 'CWLI', ...query, queryDefinitionId, lastModified: Date.now() });
      return { queryDefinitionId };
    },
    async DescribeQueryDefinitions(call: GapCall<DescribeQueryDefinitionsRequest>) {
      const { queryDefinitionNamePrefix = '', queryLanguage } = call.input;
      const matches = (query: QueryDefinition) =>
        query.name?.startsWith(queryDefinitionNamePrefix) && (!queryLanguage || query.queryLanguage === queryLanguage);
      return { queryDefinitions: [...(await queriesOf(call)).values()].filter(matches) };
    },
    async DeleteQueryDefinition(call: GapCall<DeleteQueryDefinitionRequest>) {
      if (!(await queriesOf(call)).delete(call.input.queryDefinitionId)) throw absent();
      return { success: true };
    },
  };
};
