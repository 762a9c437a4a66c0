// When a function, or one of its versions, can be used.
import { type FunctionConfiguration, GetFunctionCommand } from '@aws-sdk/client-lambda';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { lambda } from '../../aws/services/lambda.ts';
import { CrowflyError } from '../../core/errors.ts';

/** Whether the answer to a write leaves nothing to wait for. */
export const isActive = ({ State, LastUpdateStatus = 'Successful' }: FunctionConfiguration) =>
  State === 'Active' && LastUpdateStatus === 'Successful';

function failure(summary: string, reason = 'Lambda gave no reason', code?: string) {
  return new CrowflyError({
    code: 'function-failed',
    summary: `${summary}: ${reason}${code ? ` (${code})` : ''}`,
    next: 'correct what Lambda reports, then deploy again.',
  });
}

/** Waits for a create or update to end. GetFunction has a far larger quota than GetFunctionConfiguration. */
export function untilActive(aws: Aws, FunctionName: string, expected: number): Promise<FunctionConfiguration> {
  return aws.until({ waitingFor: 'the function to become active', expected }, async () => {
    const { Configuration } = await aws.send(lambda, new GetFunctionCommand({ FunctionName }));
    const live = present(Configuration, "the function's configuration");
    if (live.State === 'Pending' || live.LastUpdateStatus === 'InProgress') return undefined;
    if (live.State === 'Failed') {
      throw failure(`Lambda could not start ${FunctionName}`, live.StateReason, live.StateReasonCode);
    }
    if (live.LastUpdateStatus === 'Failed') {
      const { LastUpdateStatusReason, LastUpdateStatusReasonCode } = live;
      throw failure(`Lambda could not update ${FunctionName}`, LastUpdateStatusReason, LastUpdateStatusReasonCode);
    }
    return live;
  });
}
