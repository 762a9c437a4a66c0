import { GetSchemaCreationStatusCommand, StartSchemaCreationCommand } from '@aws-sdk/client-appsync';
import type { Aws } from '../../aws/aws.ts';
import { appSync } from '../../aws/services/appsync.ts';
import { SECOND } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { GraphQLSchema, GraphQLSchemaAttribute } from '../../schema/generated/aws-appsync.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import type { Physical } from '../provider.ts';
import { acrossApis } from './apis.ts';

const USUALLY = 2 * SECOND;

function identify(apiId: string): Physical<GraphQLSchemaAttribute> {
  const Id = `${apiId}GraphQLSchema`;
  return { id: Id, ref: Id, attributes: { Id } };
}

async function schemaOf(aws: Aws, apiId: string) {
  const live = await aws.sendIfExists(appSync, new GetSchemaCreationStatusCommand({ apiId }));
  return live && live.status !== 'NOT_APPLICABLE' ? identify(apiId) : undefined;
}

async function definitionOf(aws: Aws, { Definition, DefinitionS3Location: location }: GraphQLSchema) {
  if (location === undefined && Definition !== undefined) return Buffer.from(Definition);
  if (location === undefined || Definition !== undefined) {
    const summary = 'the schema needs one of Definition and DefinitionS3Location';
    throw new CrowflyError({ code: 'invalid-property', summary, next: 'give one, and not the other.' });
  }
  const [, Bucket, Key] = /^s3:\/\/([^/]+)\/(.+)$/.exec(location) ?? [];
  if (Bucket) return (await import('../parts/s3-file.ts')).download(aws, { Bucket, Key });
  const summary = `DefinitionS3Location is not an S3 URL: ${location}`;
  throw new CrowflyError({ code: 'invalid-property', summary, next: 'write it as s3://bucket/key.' });
}

const upload = facetsOf<GraphQLSchema>().together(['Definition', 'DefinitionS3Location'], async (change) => {
  const { aws, properties } = change;
  const definition = await definitionOf(aws, properties);
  await aws.send(appSync, new StartSchemaCreationCommand({ apiId: properties.ApiId, definition }));
});

export const graphqlSchema = defineProvider<GraphQLSchema, GraphQLSchemaAttribute>({
  type: 'AWS::AppSync::GraphQLSchema',
  // Not a place to be found empty: a schema outlives its resource, and the next one overwrites it.
  identity: { by: 'assignment', repeats: 'safely' },
  ref: 'ready',
  attributes: { Id: { from: 'ready' } },
  readyAfter: USUALLY,
  reading: { unread: ['Definition', 'DefinitionS3Location'] },
  createdWith: ['ApiId'],
  facets: [upload],

  async create({ aws, properties }) {
    // With no definition at all the facet would not run, and so could not say that one is missing.
    if (properties.DefinitionS3Location === undefined) await definitionOf(aws, properties);
    return identify(properties.ApiId);
  },

  async settle({ aws, properties: { ApiId: apiId } }) {
    const { status, details } = await aws.until(
      { waitingFor: 'the schema to compile', expected: USUALLY },
      async () => {
        const live = await aws.send(appSync, new GetSchemaCreationStatusCommand({ apiId }));
        return live.status !== 'PROCESSING' && live;
      },
    );
    if (status === 'SUCCESS' || status === 'ACTIVE') return;
    throw new CrowflyError({
      code: 'invalid-schema',
      summary: `AppSync did not accept the GraphQL schema (${status})`,
      detail: details,
      next: 'correct the schema, and deploy again.',
    });
  },

  async read({ aws, properties: { ApiId } }) {
    const physical = await schemaOf(aws, ApiId);
    return physical && { ...physical, properties: { ApiId } };
  },

  find: ({ aws, properties }) => schemaOf(aws, properties.ApiId),

  list: ({ aws }) => acrossApis(aws, async (apiId) => ((await schemaOf(aws, apiId)) ? [identify(apiId).id] : [])),

  // AppSync has no call that removes a schema. It goes with its API.
  async delete() {},
});
