import {
  type DeliveryStreamDescription,
  DescribeDeliveryStreamCommand,
  type FailureDescription,
} from '@aws-sdk/client-firehose';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { firehose } from '../../aws/services/firehose.ts';
import { SECOND } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';

export const USUAL_WAIT = 30 * SECOND;

export function failure(summary: string, reason: FailureDescription | undefined) {
  return new CrowflyError({
    code: 'aws-refused',
    summary,
    detail: reason && `${reason.Type}: ${reason.Details}`,
    next: 'check the key, role and network that it uses, then run the command again.',
  });
}

export async function describe(aws: Aws, DeliveryStreamName: string) {
  const answer = await aws.sendIfExists(firehose, new DescribeDeliveryStreamCommand({ DeliveryStreamName }));
  return answer?.DeliveryStreamDescription;
}

const isSwitchingKeys = (live: DeliveryStreamDescription) =>
  ['ENABLING', 'DISABLING'].includes(live.DeliveryStreamEncryptionConfiguration?.Status ?? '');

/** The stream, once Firehose will take a change to it. */
export const active = (aws: Aws, DeliveryStreamName: string) =>
  aws.until({ waitingFor: 'the delivery stream to be active', expected: USUAL_WAIT }, async () => {
    const answer = await aws.send(firehose, new DescribeDeliveryStreamCommand({ DeliveryStreamName }));
    const live = present(answer.DeliveryStreamDescription, "the delivery stream's description");
    const status = live.DeliveryStreamStatus;
    if (status === 'ACTIVE' || status === 'CREATING') return status === 'ACTIVE' && !isSwitchingKeys(live) && live;
    throw failure(`delivery stream "${DeliveryStreamName}" is ${status}`, live.FailureDescription);
  });

/** The stream once it has left these states, or undefined if it is gone by then. */
export async function after(aws: Aws, name: string, waitingFor: string, states: readonly string[]) {
  const { live } = await aws.until({ waitingFor, expected: USUAL_WAIT }, async () => {
    const found = await describe(aws, name);
    return !states.includes(found?.DeliveryStreamStatus ?? '') && { live: found };
  });
  return live;
}
