import { randomUUID } from 'node:crypto';
import { AwsError } from '../aws/aws-error.ts';
import { SECOND } from '../core/clock.ts';
import { pick } from '../core/collections.ts';
import { messageOf, problemsOf } from '../core/errors.ts';
import type { HistoryFailure, HistoryRun } from '../core/history.ts';
import { thisProcess } from '../state/holder.ts';
import type { OpenStack } from './open-stack.ts';
import type { Session } from './session.ts';

/** How long a run that has stored its state waits for a history write that is in trouble. */
const GRACE = 2 * SECOND;

const STEP_FIELDS = ['action', 'path', 'type', 'status', 'startedAt', 'endedAt'] as const;

/** Adds one run to the history of each stack whose lease it took. */
export class Chronicle {
  readonly #id = randomUUID();
  readonly #failures: HistoryFailure[] = [];
  readonly #stop = new AbortController();
  readonly #startedAt: number;
  readonly #firstStep: number;

  constructor(
    private readonly session: Session,
    private readonly stacks: readonly OpenStack[],
    private readonly operation: string,
  ) {
    this.#startedAt = session.clock.now();
    this.#firstStep = session.recorders.length;
    for (const { history, name } of stacks) history.prefetch(name, this.#stop.signal);
  }

  /** Codes only: AWS and handlers quote in their messages what they were sent. */
  noteFailure(error: unknown, at: string): void {
    const refusal = error instanceof AwsError && pick(error, ['call', 'awsCode']);
    this.#failures.push({ code: problemsOf(error)[0]?.code ?? 'unexpected', at, ...refusal });
  }

  /** Writes while `closing` stores the state, and again if that fails. Never throws. */
  async endBeside(closing: Promise<unknown>): Promise<void> {
    const { clock, emit } = this.session;
    const { signal } = this.#stop;
    const failuresBefore = this.#failures.length;
    const patience = closing
      .then(() => clock.sleep(GRACE, signal))
      .then(() => Promise.reject(new Error('the state bucket did not answer in time')));
    patience.catch(() => {});
    const write = async (stack: OpenStack) => {
      await stack.history.append(stack.name, this.#account(stack), signal);
      await closing;
      if (this.#failures.length > failuresBefore) await stack.history.append(stack.name, this.#account(stack), signal);
    };
    const attempt = (stack: OpenStack) =>
      Promise.race([write(stack), patience]).catch((error: unknown) => {
        const message = `This run may be missing from \`crowfly events\`: ${messageOf(error)}`;
        emit({ event: 'notice', level: 'warning', message, at: stack.name.stack });
      });
    await Promise.all(this.stacks.map(attempt));
    this.#stop.abort();
  }

  #account({ name: { stack } }: OpenStack): HistoryRun {
    const { clock, recorders, signal } = this.session;
    const { user, host } = thisProcess();
    const timings = recorders.slice(this.#firstStep).flatMap((recorder) => recorder.timing(this.#startedAt) ?? []);
    const unfailing = signal.aborted ? 'interrupted' : 'succeeded';
    return {
      id: this.#id,
      stack,
      operation: this.operation,
      by: `${user}@${host}`,
      startedAt: this.#startedAt,
      endedAt: clock.now(),
      result: this.#failures.length > 0 ? 'failed' : unfailing,
      failures: [...this.#failures],
      steps: timings.filter((timing) => timing.stack === stack).map((timing) => pick(timing, STEP_FIELDS)),
      omittedSteps: 0,
    };
  }
}
