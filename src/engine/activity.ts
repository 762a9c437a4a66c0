import { setMaxListeners } from 'node:events';
import type { Aws } from '../aws/aws.ts';
import type { CallContext } from '../aws/call-context.ts';
import { durationText } from '../core/duration.ts';
import { CrowflyError } from '../core/errors.ts';
import type { Step, StepStatus } from '../core/events.ts';
import { maskSealed } from '../core/secret-text.ts';
import type { Run } from './run.ts';
import { timeLimits } from './time-limits.ts';
import type { Task } from './walker.ts';

/** The work of a phase stops together, on the user's word or, if it is to, at the first failure. */
export interface Stop {
  readonly signal: AbortSignal;
  onFailure?(): void;
}

/** One visible step, which may span several tasks. It reports its progress and enforces its time limit. */
export class Activity {
  readonly #step: Step;
  readonly #deadline = new AbortController();
  readonly #ended = new AbortController();
  #startedAt: number | undefined;
  #waitingFor: string | undefined;

  constructor(
    private readonly run: Run,
    step: Omit<Step, 'key'>,
    private readonly stop: Stop,
  ) {
    this.#step = { key: run.nextStepKey(), ...step };
  }

  get started(): boolean {
    return this.#startedAt !== undefined;
  }

  task(aws: Aws, cost: number, work: (aws: Aws) => Promise<void>): Task {
    return { needs: [], cost, run: (priority) => this.#perform(() => work(aws.with(this.#context(priority)))) };
  }

  report(status: StepStatus): void {
    if (this.#startedAt === undefined || this.#ended.signal.aborted) return;
    const elapsed = this.run.session.clock.now() - this.#startedAt;
    const shown = 'id' in status && status.id !== undefined ? { ...status, id: maskSealed(status.id) } : status;
    this.run.session.emit({ event: 'step', step: this.#step, elapsed, ...shown });
  }

  /** Only the first end counts. Without a status, the step is left as it was last reported. */
  end(status?: StepStatus): void {
    if (status) this.report(status);
    this.#ended.abort();
  }

  async #perform(work: () => Promise<void>): Promise<boolean> {
    if (!this.started) this.#start();
    try {
      await work();
      return true;
    } catch (error) {
      const problem = this.run.fail(error, this.#step.path);
      this.end(problem ? { status: 'failed', problem } : { status: 'cancelled' });
      if (problem) this.stop.onFailure?.();
      return false;
    }
  }

  #start(): void {
    const { clock } = this.run.session;
    const { type } = this.#step;
    this.#startedAt = clock.now();
    this.report({ status: 'started' });
    const { timeout, warnAfter } = timeLimits(this.run.session, type, this.run.catalog.providers.get(type));
    const after = (ms: number, act: () => void) => void clock.sleep(ms, this.#ended.signal).then(act, () => {});
    after(warnAfter, () => this.report({ status: 'slow' }));
    after(timeout, () => this.#deadline.abort(this.#timedOut(timeout)));
  }

  #timedOut(timeout: number): CrowflyError {
    const doing = this.#waitingFor ? `, waiting for ${this.#waitingFor}` : '';
    return new CrowflyError({
      code: 'timed-out',
      summary: `timed out after ${durationText(timeout)}${doing}`,
      next: `if it needs longer, raise the limit with --resource-timeout ${this.#step.type}=<duration>.`,
    });
  }

  #context(priority: number): CallContext {
    const signal = AbortSignal.any([this.stop.signal, this.#deadline.signal]);
    setMaxListeners(0, signal);
    return {
      signal,
      priority,
      onWait: (reason) => {
        const waitingFor = this.run.secrets.mask(reason);
        if (waitingFor !== this.#waitingFor) this.report({ status: 'waiting', waitingFor });
        this.#waitingFor = waitingFor;
      },
    };
  }
}
