import {
  CreateTableCommand,
  DeleteTableCommand,
  ListTablesCommand,
  type TableDescription,
} from '@aws-sdk/client-dynamodb';
import { isAwsError } from '../../aws/aws-error.ts';
import { present } from '../../aws/present.ts';
import { dynamodb } from '../../aws/services/dynamodb.ts';
import { HOUR } from '../../core/clock.ts';
import { allFinished } from '../../core/collections.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { Table, Table_KeySchema, TableAttribute } from '../../schema/generated/aws-dynamodb.ts';
import { defineProvider } from '../define.ts';
import { loosely, pick, unlessEmpty } from '../parts/shapes.ts';
import { tagList } from '../parts/tags.ts';
import type { Context, Existing, Physical } from '../provider.ts';
import { DEFINITION, definition, readDefinition } from './definition.ts';
import { insights, insightsOf, readInsights } from './insights.ts';
import { kinesis, readKinesis } from './kinesis.ts';
import { readPolicyAndTags, streamPolicyAndTags, tablePolicyAndTags } from './policies-and-tags.ts';
import { encryptionRequest, indexRequest, streamRequest, tableArn } from './requests.ts';
import { readRecovery, readTimeToLive, recovery, timeToLive } from './retention.ts';
import { idleTable, isIdle, streamAttribute, TABLE_CHANGE, tableGone, tableIfExists } from './status.ts';

function identify(context: Context, name: string, live: TableDescription): Physical<TableAttribute> {
  return { id: name, ref: name, attributes: { Arn: tableArn(context, name), ...streamAttribute(live) } };
}

function keysOfTable({ KeySchema }: Table) {
  if (Array.isArray(KeySchema)) return KeySchema as Table_KeySchema[];
  throw new CrowflyError({
    code: 'invalid-key-schema',
    summary: 'KeySchema is not a list',
    next: 'write it as a list of { AttributeName, KeyType }.',
  });
}

function createRequest(TableName: string, properties: Table) {
  const { SSESpecification: encryption, StreamSpecification: stream } = properties;
  return {
    ...pick(properties, DEFINITION),
    TableName,
    KeySchema: keysOfTable(properties),
    GlobalSecondaryIndexes: unlessEmpty(properties.GlobalSecondaryIndexes)?.map(indexRequest),
    LocalSecondaryIndexes: unlessEmpty(properties.LocalSecondaryIndexes),
    SSESpecification: encryption?.SSEEnabled ? encryptionRequest(encryption) : undefined,
    StreamSpecification: stream && streamRequest(stream.StreamViewType),
    Tags: unlessEmpty(tagList(properties.Tags)),
  };
}

async function readProperties(resource: Existing<Table>, live: TableDescription): Promise<Partial<Table>> {
  const { aws, id, properties } = resource;
  const { GlobalSecondaryIndexes: indexes, StreamSpecification: stream, ...defined } = readDefinition(live);
  // Insights take a call for each index, and few tables have them or Kinesis: both are read only where declared.
  const declaredInsights = async (IndexName?: string) => ({
    ContributorInsightsSpecification:
      insightsOf(properties, IndexName) && (await readInsights(aws, { TableName: id, IndexName })),
  });
  return {
    ...defined,
    ...(await readPolicyAndTags(aws, tableArn(resource, id))),
    ...(await declaredInsights()),
    GlobalSecondaryIndexes:
      indexes &&
      (await allFinished(indexes.map(async (index) => ({ ...index, ...(await declaredInsights(index.IndexName)) })))),
    KinesisStreamSpecification: properties.KinesisStreamSpecification && (await readKinesis(aws, id)),
    PointInTimeRecoverySpecification: await readRecovery(aws, id),
    StreamSpecification: stream && {
      ...stream,
      ...(await readPolicyAndTags(aws, present(live.LatestStreamArn, "the stream's ARN"))),
    },
    TableName: id,
    TimeToLiveSpecification: await readTimeToLive(aws, id),
  };
}

function explainProtection(name: string, error: unknown): never {
  if (!isAwsError(error, 'ValidationException', /protected against deletion|DeletionProtection/)) throw error;
  throw new CrowflyError(
    {
      code: 'deletion-protected',
      summary: `table ${name} is protected against deletion`,
      next: 'deploy it with deletionProtection: false first, or keep it with RemovalPolicy.RETAIN.',
    },
    { cause: error },
  );
}

export const table = defineProvider<Table, TableAttribute>({
  type: 'AWS::DynamoDB::Table',
  identity: { by: 'name', property: 'TableName', generated: { maxLength: 255 } },
  ref: 'accepted',
  attributes: { Arn: { from: 'accepted' }, StreamArn: { from: 'ready', changesWith: ['StreamSpecification'] } },
  readyAfter: TABLE_CHANGE.expected,
  // Building an index takes minutes on an empty table, and hours on a large one.
  timeout: 12 * HOUR,
  immutable: ['LocalSecondaryIndexes'],
  viaCloudControl: ['ImportSourceSpecification', 'VectorIndexes'],
  createdWith: ['TableName', 'KeySchema', 'LocalSecondaryIndexes', 'Tags', ...DEFINITION],
  createdWithout: [
    'GlobalSecondaryIndexes.ContributorInsightsSpecification',
    'StreamSpecification.ResourcePolicy',
    'StreamSpecification.Tags',
  ],
  // A time to live cannot be changed back for an hour, so it comes when nothing else can fail.
  facets: [definition, streamPolicyAndTags, tablePolicyAndTags, recovery, insights, kinesis, timeToLive],

  async create(creation) {
    const { aws, name, properties } = creation;
    const answer = await aws.send(dynamodb, new CreateTableCommand(loosely(createRequest(name, properties))));
    const live = present(answer.TableDescription, 'the table');
    return { ...identify(creation, name, live), ready: isIdle(live) };
  },

  settle: async ({ aws, id }) => streamAttribute(await idleTable(aws, id)),

  async read(resource) {
    const live = await tableIfExists(resource.aws, resource.id);
    if (!live || live.TableStatus === 'DELETING') return undefined;
    return { ...identify(resource, resource.id, live), properties: await readProperties(resource, live) };
  },

  async find(creation) {
    const { aws, name } = creation;
    const live = await tableIfExists(aws, name);
    if (live?.TableStatus !== 'DELETING') return live && identify(creation, name, live);
    // It holds the name only for a few seconds more.
    await tableGone(aws, name);
    return undefined;
  },

  list: ({ aws }) =>
    aws.all(
      dynamodb,
      (ExclusiveStartTableName) => new ListTablesCommand({ ExclusiveStartTableName }),
      (page) => [page.TableNames, page.LastEvaluatedTableName],
    ),

  async delete({ aws, id }) {
    const deleting = await aws
      .sendIfExists(dynamodb, new DeleteTableCommand({ TableName: id }))
      .catch((error: unknown) => explainProtection(id, error));
    if (deleting) await tableGone(aws, id);
  },
});
