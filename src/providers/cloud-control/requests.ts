// Following a Cloud Control request to its end, and judging a failure.
import { GetResourceRequestStatusCommand, type ProgressEvent } from '@aws-sdk/client-cloudcontrol';
import type { Aws } from '../../aws/aws.ts';
import type { Command } from '../../aws/command.ts';
import { backoff, pollDelay } from '../../aws/delays.ts';
import { present } from '../../aws/present.ts';
import { cloudControl } from '../../aws/services/cloud-control.ts';
import { SECOND } from '../../core/clock.ts';
import type { Problem } from '../../core/errors.ts';

const RUNNING = new Set(['PENDING', 'IN_PROGRESS', 'CANCEL_IN_PROGRESS']);
const PASSING = new Set(['Throttling', 'NetworkFailure', 'ServiceInternalError', 'ServiceTimeout', 'ResourceConflict']);
const MOST_ATTEMPTS = 5;
/** Simple types take one to five seconds. */
const USUAL_DURATION = 2 * SECOND;

/** Handlers pass on the service's own words under a general code. */
const IAM_LAG = new RegExp(
  [
    'cannot be assumed|unable to assume|to assume the (provided )?role|[Rr]ole validation failed|[Tt]rusted [Ee]ntity|trust (policy|relationship)',
    'not authorized to (perform|access)|does not have (the )?(required )?permissions|required permissions for|ServiceAccessDenied',
    '[Ii]nvalid principal|PrincipalNotFound|Invalid (IAM )?Instance ?Profile|authorize instance profile',
    'Cannot access stream|ensure the role can perform|Could not deliver test message',
  ].join('|'),
);

/** Sends a request, which its client token makes safe to repeat, and gives its last event. */
export async function completion(
  aws: Aws,
  request: Command<{ ProgressEvent?: ProgressEvent }>,
): Promise<ProgressEvent> {
  const started = aws.clock.now();
  let event = present(
    (await aws.with({ writeAtMostOnce: false }).send(cloudControl, request)).ProgressEvent,
    'a progress event',
  );
  while (RUNNING.has(event.OperationStatus ?? '')) {
    const now = aws.clock.now();
    const asked = (event.RetryAfter?.getTime() ?? now) - now;
    await aws.pause(`Cloud Control's handler to finish`, Math.max(asked, pollDelay(now - started, USUAL_DURATION / 2)));
    const status = await aws.send(
      cloudControl,
      new GetResourceRequestStatusCommand({ RequestToken: event.RequestToken }),
    );
    event = { Identifier: event.Identifier, ...present(status.ProgressEvent, 'a progress event') };
  }
  return event;
}

export const succeeded = (event: ProgressEvent) => event.OperationStatus === 'SUCCESS';

/** Waits, and says true, if the failure is one that passes. */
export async function outwait(
  aws: Aws,
  { ErrorCode, StatusMessage = '' }: ProgressEvent,
  attempt: number,
): Promise<boolean> {
  if (ErrorCode !== 'AlreadyExists' && IAM_LAG.test(StatusMessage) && (await aws.outwaitIam())) return true;
  if (!PASSING.has(ErrorCode ?? '') || attempt >= MOST_ATTEMPTS) return false;
  await aws.pause(`another try after ${ErrorCode}`, backoff(attempt + 2, 30 * SECOND));
  return true;
}

export function problemOf({
  Operation,
  ErrorCode,
  OperationStatus,
  StatusMessage = 'no reason was given',
}: ProgressEvent): Problem {
  const summary = `Cloud Control's ${Operation?.toLowerCase() ?? 'request'} failed: ${StatusMessage} (${ErrorCode ?? OperationStatus})`;
  if (ErrorCode !== 'AlreadyExists') return { code: 'aws-refused', summary };
  const detail = 'This stack did not create it, and has left it as it was.';
  return { code: 'name-taken', summary, detail, next: 'choose another name, or delete the existing resource.' };
}
