import { MINUTE, SECOND } from '../core/clock.ts';
import type { AwsError } from './aws-error.ts';
import type { CallContext } from './call-context.ts';
import type { Connection } from './connection.ts';
import { backoff } from './delays.ts';
import type { IamWait } from './iam-propagation.ts';
import { awaitingAws } from './observe.ts';
import type { Request, Service, TransientError } from './service.ts';

const THROTTLED_AT_MOST = 5 * MINUTE;
/** How long something new may be invisible to the next call. */
export const NEW_THING_LAG = 15 * SECOND;
const ATTEMPTS = { ambiguous: 8, unreachable: 4 };

/** Decides, for one call, whether a failure is worth another attempt, and when. */
export class Retries {
  readonly #iamWait: IamWait;
  readonly #counts = new Map<unknown, { failures: number; since: number }>();

  constructor(
    private readonly connection: Connection,
    private readonly service: Service,
    private readonly request: Request,
    private readonly context: CallContext,
  ) {
    this.#iamWait = { spacing: SECOND / (service.rateLimit?.(request)?.perSecond ?? Infinity) };
  }

  sending(sentAt: number): void {
    this.connection.iam.sending(this.#iamWait, sentAt);
  }

  succeeded(sentAt: number): void {
    const { iam } = this.connection;
    iam.succeeded(this.#iamWait, sentAt);
    if (this.service.checksRole?.test(this.request.operation))
      iam.proved(this.context.history?.iamWrites() ?? [], sentAt);
  }

  /** Resolves when it is time for the next attempt; throws `error` when there is to be none. */
  async pause(error: AwsError, sentAt: number): Promise<void> {
    const { signal, history, noRetries } = this.context;
    if (noRetries) throw error;
    const rule = this.service.transient?.find((candidate) => this.#matches(candidate, error));
    if (rule?.cause === 'iam') {
      const writes = history?.iamWrites() ?? [];
      if (this.connection.iam.mayExplain(writes, sentAt)) {
        const spread = () => this.connection.iam.pause(this.#iamWait, writes, sentAt, signal);
        return this.#wait(error, 'IAM changes to spread', spread);
      }
    }
    const busy = rule?.cause === 'busy' ? rule : undefined;
    const { failures, since } = this.#count(busy ?? error.kind, sentAt);
    const waitingFor = busy
      ? sentAt - since < busy.lastsAtMost && busy.waitingFor
      : this.#passingTrouble(error, failures, sentAt - since, sentAt);
    if (!waitingFor) throw error;
    // What has been busy for minutes is not asked every second.
    const longest = error.kind === 'refused' ? Math.min(20 * SECOND, 2 * SECOND + (sentAt - since) / 10) : undefined;
    await this.#wait(error, waitingFor, () => this.connection.clock.sleep(backoff(failures, longest), signal));
  }

  #wait({ call, awsCode, awsMessage }: AwsError, waitingFor: string, pause: () => Promise<void>): Promise<void> {
    const { connection, context } = this;
    context.onWait?.(waitingFor);
    context.observer?.retrying({ at: connection.clock.now(), call, code: awsCode, message: awsMessage });
    return awaitingAws(connection, context, { state: 'blocked', waitingFor }, pause);
  }

  #passingTrouble(error: AwsError, failures: number, elapsed: number, sentAt: number): string | false {
    const { name, notFound } = this.service;
    switch (error.kind) {
      case 'throttled':
        return elapsed < THROTTLED_AT_MOST && `${name}'s rate limit`;
      case 'unreachable':
        return failures < ATTEMPTS.unreachable && `a connection to ${name}`;
      case 'ambiguous':
        if (this.request.writes && this.context.writeAtMostOnce) return false;
        return failures < ATTEMPTS.ambiguous && `${name} to answer`;
      case 'refused': {
        const fresh = sentAt - (this.context.history?.lastCreatedAt() ?? 0) < NEW_THING_LAG;
        return fresh && notFound.includes(error.awsCode) && `${name} to show what was just created`;
      }
    }
  }

  #matches({ operation, code, message }: TransientError, error: AwsError): boolean {
    const operationMatches = operation?.test(this.request.operation) ?? true;
    return code === error.awsCode && operationMatches && (message?.test(error.awsMessage) ?? true);
  }

  #count(cause: unknown, at: number) {
    const { failures = 0, since = at } = this.#counts.get(cause) ?? {};
    const count = { failures: failures + 1, since };
    this.#counts.set(cause, count);
    return count;
  }
}
