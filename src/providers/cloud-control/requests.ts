// Following a Cloud Control request to its end, and judging a failure.
import {
  GetResourceRequestStatusCommand,
  ListResourceRequestsCommand,
  type OperationStatus,
  type ProgressEvent,
  type ResourceRequestStatusFilter,
} from '@aws-sdk/client-cloudcontrol';
import type { Aws } from '../../aws/aws.ts';
import type { Command } from '../../aws/command.ts';
import { backoff, pollDelay } from '../../aws/delays.ts';
import { present } from '../../aws/present.ts';
import { cloudControl } from '../../aws/services/cloud-control.ts';
import { SECOND } from '../../core/clock.ts';
import type { Problem } from '../../core/errors.ts';

const RUNNING: OperationStatus[] = ['PENDING', 'IN_PROGRESS', 'CANCEL_IN_PROGRESS'];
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
  while (RUNNING.includes(present(event.OperationStatus, "the request's status"))) {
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

/** A type's requests of the last week, by anyone in the account. */
export async function requestsOf(aws: Aws, type: string, filter: ResourceRequestStatusFilter) {
  const requests = await aws.all(
    cloudControl,
    (NextToken) => new ListResourceRequestsCommand({ NextToken, MaxResults: 100, ResourceRequestStatusFilter: filter }),
    (page) => [page.ResourceRequestStatusSummaries, page.NextToken],
  );
  return requests.filter(({ TypeName }) => TypeName === type);
}

/** A request outlives the run that sent it, and until it ends a read does not show what it will do. */
export async function outwaitOthers(aws: Aws, type: string, id: string): Promise<void> {
  await aws.until({ waitingFor: 'an earlier request on the resource', expected: USUAL_DURATION }, async () =>
    (await requestsOf(aws, type, { OperationStatuses: RUNNING })).every(({ Identifier }) => Identifier !== id),
  );
}

export const succeeded = (event: ProgressEvent) => event.OperationStatus === 'SUCCESS';

/** Waits, and says true, if the failure is one that passes. */
export async function outwait(
  aws: Aws,
  { ErrorCode, StatusMessage = '' }: ProgressEvent,
  attempt: number,
): Promise<boolean> {
  const outwaited = ErrorCode !== 'AlreadyExists' && IAM_LAG.test(StatusMessage) && (await aws.outwaitIam());
  if (!outwaited && (!PASSING.has(ErrorCode ?? '') || attempt >= MOST_ATTEMPTS)) return false;
  aws.noteRetry({ call: "Cloud Control's request", code: ErrorCode ?? 'FAILED', message: StatusMessage });
  if (!outwaited) await aws.pause(`another try after ${ErrorCode}`, backoff(attempt + 2, 30 * SECOND));
  return true;
}

export function problemOf({
  Operation,
  ErrorCode,
  OperationStatus,
  StatusMessage = 'no reason was given',
}: ProgressEvent): Problem {
  const summary = `Cloud Control's ${Operation?.toLowerCase() ?? 'request'} failed: ${StatusMessage} (${ErrorCode ?? OperationStatus})`;
  return ErrorCode === 'AlreadyExists' ? nameTaken(summary) : { code: 'aws-refused', summary };
}

export const nameTaken = (summary: string): Problem => ({
  code: 'name-taken',
  summary,
  detail: 'This stack did not create it, and has left it as it was.',
  next: 'adopt it with `crowfly import`, or choose another name, or delete the existing resource.',
});
