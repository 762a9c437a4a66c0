// One request to a custom resource's handler, and its answer.
import { AwsError } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { Mailbox } from '../../aws/mailbox.ts';
import { SECOND } from '../../core/clock.ts';
import { durationText } from '../../core/duration.ts';
import { Cancelled, CrowflyError, type Problem } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { text } from '../parts/shapes.ts';
import type { ResourceContext } from '../provider.ts';
import { deliver, type Delivery, longestRun } from './delivery.ts';
import { readResponse, type Response } from './response.ts';

const SERVICE_TIMEOUT = { usual: 3600, longest: 14_400 };
const LOG_LINES = 20;
const LOG_WAIT = 10 * SECOND;
const DELIVERIES = 8;
const AFTER_SERVER_ERROR = 2 * SECOND;
const WAIT = { waitingFor: 'the handler to answer', expected: 0 };

export interface Request {
  readonly RequestType: 'Create' | 'Update' | 'Delete';
  readonly RequestId: string;
  readonly ResourceType: string;
  readonly ResourceProperties: JsonObject;
  readonly PhysicalResourceId?: string;
  readonly OldResourceProperties?: JsonObject;
}

export type Result =
  | { readonly response: Response & { readonly id: string }; readonly failure?: undefined }
  /** `evidence` is everything that the handler said, for judging the cause. */
  | { readonly response?: Response; readonly failure: Problem; readonly evidence: string };

export function timeoutOf({ ServiceTimeout = String(SERVICE_TIMEOUT.usual) }: JsonObject): number {
  const seconds = /^\d+$/.test(text(ServiceTimeout)) ? Number(ServiceTimeout) : 0;
  if (seconds >= 1 && seconds <= SERVICE_TIMEOUT.longest) return seconds * SECOND;
  const summary = `ServiceTimeout must be a number of seconds from 1 to ${SERVICE_TIMEOUT.longest}`;
  throw new CrowflyError({ code: 'bad-property', summary, next: 'correct it.' });
}

function logTail(log = ''): string | undefined {
  // Handlers log their event, and a signed URL is a credential.
  const lines = log
    .replace(/X-Amz-(Signature|Security-Token|Credential)=[\w%.~-]+/g, 'X-Amz-$1=...')
    .trim()
    .split('\n')
    .slice(-LOG_LINES);
  return lines.join('') ? ["The end of the handler's log:", ...lines].join('\n') : undefined;
}

function failed(code: string, summary: string, { log }: Delivery, response?: Response): Result {
  // What a NoEcho handler logs may be the secret itself.
  const failure = { code, summary, detail: response?.noEcho ? undefined : logTail(log) };
  return { response, failure, evidence: `${summary}\n${log ?? ''}` };
}

export function resultOf(
  answer: string,
  { RequestType }: Pick<Request, 'RequestType'>,
  delivery: Delivery = {},
): Result {
  try {
    const response = readResponse(answer);
    if (response.succeeded && response.id !== undefined) return { response: { ...response, id: response.id } };
    return failed('handler-failed', `the handler's ${RequestType} failed: ${response.reason}`, delivery, response);
  } catch (error) {
    if (!(error instanceof CrowflyError)) throw error;
    return { failure: error.problems[0], evidence: '' };
  }
}

export const mailboxFor = ({ aws, environment }: ResourceContext, requestId: string) =>
  new Mailbox(aws, environment, requestId);

/** Polls for the answer. It gives up at `deadline`, or once `hopeless` says that none can come. */
export async function answerIn(
  aws: Aws,
  mailbox: Mailbox,
  deadline: number,
  hopeless = () => false,
): Promise<string | undefined> {
  const { text: answer } = await aws.until(WAIT, async () => {
    // Judged before the read, so that an answer sent just before a crash is not missed.
    const last = hopeless() || aws.clock.now() >= deadline;
    const letter = await mailbox.read();
    return letter?.text || last ? { text: letter?.text || undefined } : undefined;
  });
  return answer;
}

/** A failure's cause is often only in the log, which comes when the function ends. */
async function awaitLog({ clock }: Aws, delivered: Promise<void>): Promise<void> {
  const waiting = new AbortController();
  await Promise.race([delivered, clock.sleep(LOG_WAIT, waiting.signal)]);
  waiting.abort();
}

interface Sending {
  delivery?: Delivery;
  refusal?: unknown;
  /** When a request that may not have arrived is taken to be lost. */
  lostAt?: number;
}

/** A request that AWS did not acknowledge is sent again, as it was, once no handler can still be at work on it. */
async function sendUntilHeard(aws: Aws, mailbox: Mailbox, message: { ServiceToken: string }, deadline: number) {
  for (let attempt = 1; ; attempt++) {
    const state: Sending = {};
    const noteLoss = async (error: unknown) => {
      if (!(error instanceof AwsError && error.kind === 'ambiguous') || attempt === DELIVERIES) throw error;
      // A server error ends the invocation. After a cut connection it may be going on.
      const ended = (error.status ?? 0) >= 500;
      const wait = ended ? AFTER_SERVER_ERROR : await longestRun(aws, message.ServiceToken);
      state.lostAt = aws.clock.now() + wait;
    };
    // The invocation runs beside the polling, which a stop or the timeout can end at once.
    const delivered = deliver(aws, message.ServiceToken, message)
      .then((delivery) => void (state.delivery = delivery), noteLoss)
      .catch((error: unknown) => void (state.refusal = error));
    const isLost = () => aws.clock.now() >= (state.lostAt ?? Infinity);
    const hopeless = () => state.refusal !== undefined || state.delivery?.crash !== undefined || isLost();
    const answer = await answerIn(aws, mailbox, deadline, hopeless).catch((error: unknown) => {
      if (state.refusal === undefined) aws.mayHaveWritten();
      throw error;
    });
    if (answer !== undefined || !isLost() || aws.clock.now() >= deadline) return { answer, state, delivered };
  }
}

/** Leaves the answer in its mailbox, for the caller to discard. */
export async function exchange(context: ResourceContext, request: Request): Promise<Result> {
  const { aws, site } = context;
  const ServiceToken = text(request.ResourceProperties.ServiceToken);
  const timeout = timeoutOf(request.ResourceProperties);
  const mailbox = mailboxFor(context, request.RequestId);
  const message = {
    ...request,
    ServiceToken,
    ResponseURL: await mailbox.open(),
    StackId: site.stackId,
    LogicalResourceId: site.logicalId,
  };

  const deadline = aws.clock.now() + timeout;
  const { answer, state, delivered } = await sendUntilHeard(aws, mailbox, message, deadline);
  if (answer !== undefined) aws.mayHaveWritten();
  if (answer === undefined && state.refusal !== undefined) {
    if (!(state.refusal instanceof Cancelled)) await mailbox.discard();
    throw state.refusal;
  }
  if (answer !== undefined && resultOf(answer, request).failure) await awaitLog(aws, delivered);
  const { delivery = {} } = state;
  if (answer !== undefined) return resultOf(answer, request, delivery);
  aws.mayHaveWritten();
  if (delivery.crash !== undefined)
    return failed('handler-crashed', `the handler crashed: ${delivery.crash}`, delivery);
  return failed(
    'handler-timed-out',
    `the handler did not answer within its ServiceTimeout of ${durationText(timeout)}`,
    delivery,
  );
}
