import {
  DeleteQueryDefinitionCommand,
  DescribeQueryDefinitionsCommand,
  PutQueryDefinitionCommand,
  PutQueryDefinitionRequest$,
  type QueryDefinition as LiveQuery,
  QueryDefinition$,
} from '@aws-sdk/client-cloudwatch-logs';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { logs } from '../../aws/services/logs.ts';
import { MINUTE, SECOND } from '../../core/clock.ts';
import type { QueryDefinition, QueryDefinitionAttribute } from '../../schema/generated/aws-logs.ts';
import { defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';

const SETTINGS = ['Name', 'QueryString', 'QueryLanguage', 'LogGroupNames', 'Parameters'] as const;

/** AWS refuses the signature of a machine whose clock is further out. */
const CLOCK_SKEW = 5 * MINUTE;

function identify({ queryDefinitionId }: LiveQuery): Physical<QueryDefinitionAttribute> {
  const id = present(queryDefinitionId, "the query's id");
  return { id, ref: id, attributes: { QueryDefinitionId: id } };
}

const queries = (aws: Aws, queryDefinitionNamePrefix?: string) =>
  aws.all(
    logs,
    (nextToken) => new DescribeQueryDefinitionsCommand({ queryDefinitionNamePrefix, nextToken }),
    (page) => [page.queryDefinitions, page.nextToken],
  );

const put = (aws: Aws, properties: QueryDefinition, which: { queryDefinitionId: string } | { clientToken: string }) =>
  aws.send(logs, new PutQueryDefinitionCommand(toApi(PutQueryDefinitionRequest$, { ...properties, ...which })));

/** The API's reference shows seconds, where its other times are milliseconds. No real time could be both. */
const modifiedAt = ({ lastModified = 0 }: LiveQuery) => (lastModified < 1e11 ? lastModified * SECOND : lastModified);

const definition = facetsOf<QueryDefinition>().together(SETTINGS, async ({ aws, id, properties }) => {
  await put(aws, properties, { queryDefinitionId: id });
});

export const queryDefinition = defineProvider<QueryDefinition, QueryDefinitionAttribute>({
  type: 'AWS::Logs::QueryDefinition',
  identity: { by: 'assignment', repeats: 'with-token' },
  ref: 'accepted',
  attributes: { QueryDefinitionId: { from: 'accepted' } },
  createdWith: SETTINGS,
  facets: [definition],

  create: async ({ aws, properties, token }) => identify(await put(aws, properties, { clientToken: token })),

  async read({ aws, id }) {
    const live = (await queries(aws)).find(({ queryDefinitionId }) => queryDefinitionId === id);
    if (!live) return undefined;
    return { ...identify(live), properties: pick(fromApi<QueryDefinition>(QueryDefinition$, live), SETTINGS) };
  },

  // A query has no tags, and no listing shows its token.
  async find({ aws, heldByAnother, properties: { Name, QueryString }, since }) {
    return (await queries(aws, Name))
      .filter(
        (live) => live.name === Name && live.queryString === QueryString && modifiedAt(live) >= since - CLOCK_SKEW,
      )
      .map(identify)
      .find(({ id }) => !heldByAnother(id));
  },

  list: async ({ aws }) => (await queries(aws)).map((live) => identify(live).id),

  async delete({ aws, id }) {
    await aws.sendIfExists(logs, new DeleteQueryDefinitionCommand({ queryDefinitionId: id }));
  },
});
