// Looking at a table, and waiting for it.
import { DescribeTableCommand, type TableDescription } from '@aws-sdk/client-dynamodb';
import type { Aws, Wait } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { dynamodb } from '../../aws/services/dynamodb.ts';
import { SECOND } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';

export const TABLE_CHANGE: Wait = { waitingFor: 'the table to be active', expected: 6 * SECOND };

/** The statuses that pass by themselves, and the one that they lead to. */
const HEALTHY = ['CREATING', 'UPDATING', 'ACTIVE'];

export async function tableIfExists(aws: Aws, TableName: string) {
  return (await aws.sendIfExists(dynamodb, new DescribeTableCommand({ TableName })))?.Table;
}

/** A table says ACTIVE before its indexes, encryption and warm throughput have caught up. */
export function isIdle({ TableStatus, GlobalSecondaryIndexes = [], SSEDescription, WarmThroughput }: TableDescription) {
  const aspects = [SSEDescription, WarmThroughput, ...GlobalSecondaryIndexes.map((index) => index.WarmThroughput)];
  return (
    TableStatus === 'ACTIVE' &&
    GlobalSecondaryIndexes.every(({ IndexStatus }) => IndexStatus === 'ACTIVE') &&
    aspects.every((aspect) => aspect?.Status !== 'UPDATING')
  );
}

export async function healthyTable(aws: Aws, TableName: string): Promise<TableDescription> {
  const live = present((await aws.send(dynamodb, new DescribeTableCommand({ TableName }))).Table, 'the table');
  const status = present(live.TableStatus, "the table's status");
  if (HEALTHY.includes(status)) return live;
  throw new CrowflyError({
    code: 'table-unusable',
    summary: `table ${TableName} is ${status}, and will not become active by itself`,
    next:
      status === 'INACCESSIBLE_ENCRYPTION_CREDENTIALS'
        ? "give DynamoDB access to the table's KMS key again, then run the command again."
        : 'look at the table in the DynamoDB console, restore it if need be, then run the command again.',
  });
}

/** Waits until nothing about the table is changing, and it `shows` what is expected. */
export function idleTable(aws: Aws, name: string, wait = TABLE_CHANGE, shows?: (live: TableDescription) => boolean) {
  return aws.until(wait, async () => {
    const live = await healthyTable(aws, name);
    return isIdle(live) && (shows?.(live) ?? true) && live;
  });
}

export async function tableGone(aws: Aws, name: string): Promise<void> {
  await aws.until({ ...TABLE_CHANGE, waitingFor: 'the table to go' }, async () => !(await tableIfExists(aws, name)));
}

/** DynamoDB goes on naming the last stream after it is disabled. */
export const streamAttribute = ({ LatestStreamArn }: TableDescription) =>
  LatestStreamArn === undefined ? {} : { StreamArn: LatestStreamArn };
