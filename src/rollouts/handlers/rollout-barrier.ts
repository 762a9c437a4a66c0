// The barrier as a CloudFormation custom resource.
import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { AwsError } from '../../aws/aws-error.ts';
import { backoff, clamp } from '../../aws/delays.ts';
import { MINUTE, SECOND, systemClock as clock } from '../../core/clock.ts';
import { problemsOf } from '../../core/errors.ts';
import { Barrier, type BarrierWatch, watchFor } from '../barrier.ts';
import type { BarrierProperties } from '../contract.ts';
import { CLIENT_SETTINGS, sdkPort } from './sdk-port.ts';

interface Request {
  readonly RequestType: 'Create' | 'Update' | 'Delete';
  readonly ResponseURL: string;
  readonly StackId: string;
  readonly RequestId: string;
  readonly LogicalResourceId: string;
  readonly PhysicalResourceId?: string;
  readonly ResourceProperties: Partial<BarrierProperties>;
  readonly OldResourceProperties?: Partial<BarrierProperties>;
  /** From the invocation that ran out of time before this one. */
  readonly watch?: BarrierWatch;
}

interface Context {
  readonly invokedFunctionArn: string;
  getRemainingTimeInMillis(): number;
}

/** The whole response may have 4096 bytes. */
const REASON_BYTES = 2500;
const RESPONSE_ATTEMPTS = 5;
const PERMISSIONS_SPREAD_WITHIN = MINUTE;

const ecs = sdkPort();

/** A template only ever registers later revisions, so an earlier one means that the stack is rolling back. */
function isRollback({ ResourceProperties: wanted, OldResourceProperties: had }: Request): boolean {
  const [now, before] = [wanted, had].map((properties) => /^(.+):(\d+)$/.exec(properties?.TaskDefinition ?? ''));
  return now?.[1] === before?.[1] && Number(now?.[2]) < Number(before?.[2]);
}

async function hasPassed(barrier: Barrier, { since }: BarrierWatch): Promise<boolean> {
  try {
    return (await barrier.look()).state === 'done';
  } catch (error) {
    if (!(error instanceof AwsError) || barrier.isOverdue) throw error;
    const isNewRole = error.code === 'access-denied' && clock.now() - since < PERMISSIONS_SPREAD_WITHIN;
    if (error.kind === 'refused' && !isNewRole) throw error;
    return false;
  }
}

/** Says false when it has handed the wait on to another invocation. */
async function wait(request: Request, context: Context): Promise<boolean> {
  const watch = request.watch ?? watchFor(request.ResourceProperties, clock.now());
  const barrier = new Barrier(ecs, watch, { stopsWhenOverdue: !isRollback(request) });
  const reserve = Math.min(2 * MINUTE, context.getRemainingTimeInMillis() / 2);
  while (!(await hasPassed(barrier, watch))) {
    const spare = context.getRemainingTimeInMillis() - reserve;
    if (spare <= 0) {
      const Payload = JSON.stringify({ ...request, watch });
      const command = new InvokeCommand({ FunctionName: context.invokedFunctionArn, InvocationType: 'Event', Payload });
      await new LambdaClient(CLIENT_SETTINGS).send(command);
      return false;
    }
    await clock.sleep(Math.min(spare, clamp((clock.now() - watch.since) / 10, SECOND / 2, 10 * SECOND)));
  }
  return true;
}

function shortened(reason: string): string {
  let kept = reason.slice(0, REASON_BYTES);
  while (Buffer.byteLength(JSON.stringify(kept)) > REASON_BYTES) kept = kept.slice(0, -50);
  return kept;
}

async function respond(request: Request, Status: 'SUCCESS' | 'FAILED', reason?: string): Promise<void> {
  const { StackId, RequestId, LogicalResourceId, PhysicalResourceId = LogicalResourceId } = request;
  const Reason = reason && shortened(reason);
  // As bytes, for which fetch adds no content type: the URL is signed without one.
  const body = Buffer.from(
    JSON.stringify({ Status, Reason, StackId, RequestId, LogicalResourceId, PhysicalResourceId }),
  );
  for (let attempt = 1; ; attempt++) {
    try {
      const sent = await fetch(request.ResponseURL, { method: 'PUT', body, signal: AbortSignal.timeout(5 * SECOND) });
      if (!sent.ok) throw new Error(`The response was refused with status ${sent.status}`);
      return;
    } catch (error) {
      if (attempt === RESPONSE_ATTEMPTS) throw error;
      await clock.sleep(backoff(attempt + 1));
    }
  }
}

export async function handler(request: Request, context: Context): Promise<void> {
  try {
    if (request.RequestType !== 'Delete' && !(await wait(request, context))) return;
  } catch (error) {
    const lines = problemsOf(error).flatMap(({ summary, detail, next }) => [summary, detail, next && `Next: ${next}`]);
    const reason = lines.filter(Boolean).join('\n');
    console.error(reason);
    // Failing a rollback would strand the stack, with the waiters still on their new code.
    return respond(request, isRollback(request) ? 'SUCCESS' : 'FAILED', reason);
  }
  return respond(request, 'SUCCESS');
}
