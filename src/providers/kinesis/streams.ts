// Finding streams, and waiting for them: Kinesis changes a stream only while it is active.
import { DescribeStreamSummaryCommand, ListStreamsCommand } from '@aws-sdk/client-kinesis';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { kinesis } from '../../aws/services/kinesis.ts';
import { SECOND } from '../../core/clock.ts';
import { arnOf, type Environment } from '../../core/environment.ts';

export const USUAL_WAIT = 10 * SECOND;

export const streamArn = (environment: Environment, name: string) => arnOf(environment, 'kinesis', `stream/${name}`);

export async function describe(aws: Aws, StreamName: string) {
  return (await aws.sendIfExists(kinesis, new DescribeStreamSummaryCommand({ StreamName })))?.StreamDescriptionSummary;
}

export const active = (aws: Aws, StreamName: string) =>
  aws.until({ waitingFor: 'the stream to be active', expected: USUAL_WAIT }, async () => {
    const { StreamDescriptionSummary } = await aws.send(kinesis, new DescribeStreamSummaryCommand({ StreamName }));
    const live = present(StreamDescriptionSummary, "the stream's description");
    return live.StreamStatus === 'ACTIVE' && live;
  });

/** Waits out any deletion, which holds the name. Says whether the stream is still there. */
export async function remains(aws: Aws, name: string): Promise<boolean> {
  const { live } = await aws.until({ waitingFor: 'the stream to go', expected: USUAL_WAIT }, async () => {
    const found = await describe(aws, name);
    return found?.StreamStatus !== 'DELETING' && { live: found };
  });
  return live !== undefined;
}

export const streamNames = (aws: Aws) =>
  aws.all(
    kinesis,
    (ExclusiveStartStreamName) => new ListStreamsCommand({ ExclusiveStartStreamName }),
    (page) => [page.StreamNames, page.HasMoreStreams ? page.StreamNames?.at(-1) : undefined],
  );
