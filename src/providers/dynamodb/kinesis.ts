// The Kinesis stream that a table sends its changes to. A table has one active destination at most.
import {
  DescribeKinesisStreamingDestinationCommand,
  DisableKinesisStreamingDestinationCommand,
  EnableKinesisStreamingDestinationCommand,
  type KinesisDataStreamDestination,
  UpdateKinesisStreamingDestinationCommand,
} from '@aws-sdk/client-dynamodb';
import type { Aws } from '../../aws/aws.ts';
import { dynamodb } from '../../aws/services/dynamodb.ts';
import { SECOND } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import { sameJson } from '../../core/json.ts';
import type { Table, Table_KinesisStreamSpecification } from '../../schema/generated/aws-dynamodb.ts';
import { facetsOf } from '../parts/facets.ts';
import { loosely } from '../parts/shapes.ts';
import { idleTable } from './status.ts';

const CHANGING: unknown[] = ['ENABLING', 'DISABLING', 'UPDATING'];

const precisionOf = (destination: { ApproximateCreationDateTimePrecision?: string }) => ({
  ApproximateCreationDateTimePrecision: destination.ApproximateCreationDateTimePrecision ?? 'MILLISECOND',
});

const active = (all: KinesisDataStreamDestination[]) => all.find((one) => one.DestinationStatus === 'ACTIVE');

async function destinations(aws: Aws, TableName: string) {
  const live = await aws.send(dynamodb, new DescribeKinesisStreamingDestinationCommand({ TableName }));
  return live.KinesisDataStreamDestinations ?? [];
}

function steadyDestinations(aws: Aws, name: string) {
  return aws.until({ waitingFor: "the table's Kinesis destination", expected: 10 * SECOND }, async () => {
    const all = await destinations(aws, name);
    return !all.some(({ DestinationStatus }) => CHANGING.includes(DestinationStatus)) && all;
  });
}

export async function readKinesis(aws: Aws, name: string): Promise<Table['KinesisStreamSpecification']> {
  const live = active(await destinations(aws, name));
  return live?.StreamArn ? { StreamArn: live.StreamArn, ...precisionOf(live) } : undefined;
}

async function enable(aws: Aws, TableName: string, wanted: Table_KinesisStreamSpecification) {
  const { StreamArn } = wanted;
  const request = { TableName, StreamArn, EnableKinesisStreamingConfiguration: precisionOf(wanted) };
  await aws.send(dynamodb, new EnableKinesisStreamingDestinationCommand(loosely(request)));
  const ours = (await steadyDestinations(aws, TableName)).filter((one) => one.StreamArn === StreamArn);
  if (active(ours)) return;
  throw new CrowflyError({
    code: 'kinesis-destination-failed',
    summary: `DynamoDB could not start sending changes to ${StreamArn}`,
    detail: ours[0]?.DestinationStatusDescription,
    next: "check that the stream is active, in the table's account and region, then deploy again.",
  });
}

export const kinesis = facetsOf<Table>().together(['KinesisStreamSpecification'], async (change) => {
  const { aws, id: TableName } = change;
  const [had, wanted] = [change.previous.KinesisStreamSpecification, change.properties.KinesisStreamSpecification];
  await idleTable(aws, TableName);
  const live = active(await steadyDestinations(aws, TableName));
  if (had && live?.StreamArn === had.StreamArn && had.StreamArn !== wanted?.StreamArn) {
    await aws.send(dynamodb, new DisableKinesisStreamingDestinationCommand({ TableName, StreamArn: had.StreamArn }));
    await steadyDestinations(aws, TableName);
  }
  if (!wanted) return { ready: true };
  if (live?.StreamArn !== wanted.StreamArn) await enable(aws, TableName, wanted);
  else if (!sameJson(precisionOf(live), precisionOf(wanted))) {
    const request = {
      TableName,
      StreamArn: wanted.StreamArn,
      UpdateKinesisStreamingConfiguration: precisionOf(wanted),
    };
    await aws.send(dynamodb, new UpdateKinesisStreamingDestinationCommand(loosely(request)));
    await steadyDestinations(aws, TableName);
  }
  return { ready: true };
});
