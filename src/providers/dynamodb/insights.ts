// CloudWatch Contributor Insights, which a table and each of its indexes turn on separately.
import { DescribeContributorInsightsCommand, UpdateContributorInsightsCommand } from '@aws-sdk/client-dynamodb';
import type { Aws } from '../../aws/aws.ts';
import { dynamodb } from '../../aws/services/dynamodb.ts';
import { SECOND } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { Table, Table_ContributorInsightsSpecification } from '../../schema/generated/aws-dynamodb.ts';
import { facetsOf } from '../parts/facets.ts';
import { loosely } from '../parts/shapes.ts';
import { idleTable } from './status.ts';

interface Subject {
  TableName: string;
  IndexName?: string;
}

const DEFAULT_MODE = 'ACCESSED_AND_THROTTLED_KEYS';

/** Undefined when insights are off. */
const modeOf = (given: Table_ContributorInsightsSpecification | undefined) =>
  given?.Enabled ? (given.Mode ?? DEFAULT_MODE) : undefined;

export function insightsOf(table: Partial<Table>, indexName?: string) {
  const subject = indexName ? table.GlobalSecondaryIndexes?.find(({ IndexName }) => IndexName === indexName) : table;
  return subject?.ContributorInsightsSpecification;
}

async function describe(aws: Aws, subject: Subject) {
  const live = await aws.send(dynamodb, new DescribeContributorInsightsCommand(subject));
  const status = live.ContributorInsightsStatus;
  const specification = { Enabled: status === 'ENABLED' || status === 'ENABLING', Mode: live.ContributorInsightsMode };
  return { status, specification, failure: live.FailureException?.ExceptionDescription };
}

export const readInsights = async (aws: Aws, subject: Subject) => (await describe(aws, subject)).specification;

function steady(aws: Aws, subject: Subject) {
  return aws.until({ waitingFor: 'Contributor Insights', expected: 2 * SECOND }, async () => {
    const live = await describe(aws, subject);
    return live.status !== 'ENABLING' && live.status !== 'DISABLING' && live;
  });
}

async function setMode(aws: Aws, subject: Subject, mode: string | undefined) {
  const before = await steady(aws, subject);
  if (before.status !== 'FAILED' && modeOf(before.specification) === mode) return;
  const request = { ...subject, ContributorInsightsAction: mode ? 'ENABLE' : 'DISABLE', ContributorInsightsMode: mode };
  await aws.send(dynamodb, new UpdateContributorInsightsCommand(loosely(request)));
  const { status, failure } = await steady(aws, subject);
  if (status !== 'FAILED') return;
  throw new CrowflyError({
    code: 'insights-failed',
    summary: `DynamoDB could not change Contributor Insights for ${subject.IndexName ?? subject.TableName}`,
    detail: failure,
    next: "check CloudWatch's quota of insight rules and the deploying identity's permissions, then deploy again.",
  });
}

export const insights = facetsOf<Table>().together(
  ['ContributorInsightsSpecification', 'GlobalSecondaryIndexes'],
  async ({ aws, id, previous, properties }) => {
    const indexNames = (properties.GlobalSecondaryIndexes ?? []).map(({ IndexName }) => IndexName);
    const stale = [undefined, ...indexNames].filter(
      (name) => modeOf(insightsOf(previous, name)) !== modeOf(insightsOf(properties, name)),
    );
    if (stale.length > 0) await idleTable(aws, id);
    for (const IndexName of stale) {
      await setMode(aws, { TableName: id, IndexName }, modeOf(insightsOf(properties, IndexName)));
    }
    return { ready: true };
  },
);
