// How long a table's data lasts: expiry of items, and point-in-time recovery.
import {
  DescribeContinuousBackupsCommand,
  DescribeTimeToLiveCommand,
  UpdateContinuousBackupsCommand,
  UpdateTimeToLiveCommand,
} from '@aws-sdk/client-dynamodb';
import type { Aws } from '../../aws/aws.ts';
import { dynamodb } from '../../aws/services/dynamodb.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { Table, Table_TimeToLiveSpecification } from '../../schema/generated/aws-dynamodb.ts';
import { facetsOf } from '../parts/facets.ts';
import { idleTable } from './status.ts';

const LONGEST_RECOVERY_DAYS = 35;

export async function readTimeToLive(aws: Aws, TableName: string): Promise<Table_TimeToLiveSpecification> {
  const { TimeToLiveDescription: live } = await aws.send(dynamodb, new DescribeTimeToLiveCommand({ TableName }));
  const Enabled = live?.TimeToLiveStatus === 'ENABLED' || live?.TimeToLiveStatus === 'ENABLING';
  return { Enabled, AttributeName: live?.AttributeName };
}

export const timeToLive = facetsOf<Table>().together(['TimeToLiveSpecification'], async ({ aws, id, properties }) => {
  const { Enabled = false, AttributeName } = properties.TimeToLiveSpecification ?? {};
  await idleTable(aws, id);
  const live = await readTimeToLive(aws, id);
  if (Enabled && live.Enabled && AttributeName !== live.AttributeName) {
    throw new CrowflyError({
      code: 'ttl-attribute-renamed',
      summary: `DynamoDB cannot move the time to live from ${live.AttributeName} to ${AttributeName} in one step`,
      next: 'remove the time to live in one deploy, and add the new one in another at least an hour later.',
    });
  }
  if (Enabled !== live.Enabled) {
    const TimeToLiveSpecification = { Enabled, AttributeName: Enabled ? AttributeName : live.AttributeName };
    await aws.send(dynamodb, new UpdateTimeToLiveCommand({ TableName: id, TimeToLiveSpecification }));
  }
  return { ready: true };
});

export async function readRecovery(aws: Aws, TableName: string) {
  const answer = await aws.send(dynamodb, new DescribeContinuousBackupsCommand({ TableName }));
  const live = answer.ContinuousBackupsDescription?.PointInTimeRecoveryDescription;
  return {
    PointInTimeRecoveryEnabled: live?.PointInTimeRecoveryStatus === 'ENABLED',
    RecoveryPeriodInDays: live?.RecoveryPeriodInDays,
  };
}

function recoveryRequest({ PointInTimeRecoverySpecification: given }: Partial<Table>) {
  return given?.PointInTimeRecoveryEnabled
    ? { PointInTimeRecoveryEnabled: true, RecoveryPeriodInDays: given.RecoveryPeriodInDays ?? LONGEST_RECOVERY_DAYS }
    : { PointInTimeRecoveryEnabled: false };
}

export const recovery = facetsOf<Table>().together(['PointInTimeRecoverySpecification'], async (change) => {
  const { aws, id, previous, properties } = change;
  const PointInTimeRecoverySpecification = recoveryRequest(properties);
  if (
    PointInTimeRecoverySpecification.PointInTimeRecoveryEnabled ||
    recoveryRequest(previous).PointInTimeRecoveryEnabled
  ) {
    await idleTable(aws, id);
    await aws.send(dynamodb, new UpdateContinuousBackupsCommand({ TableName: id, PointInTimeRecoverySpecification }));
  }
  return { ready: true };
});
