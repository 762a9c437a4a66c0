// Where a deploy's time went. docs/timing.md gives the definitions. Times are milliseconds since `Timing.startedAt`.
import type { Step } from './events.ts';

/** Each millisecond of a deploy belongs to exactly one of these. */
export interface TimeSplit {
  readonly synthesis: number;
  readonly aws: number;
  readonly crowfly: number;
  readonly prompt: number;
  readonly lock: number;
}

export interface Interval {
  readonly from: number;
  readonly to: number;
}

export type StepState = 'blocked' | 'calling' | 'settling';

export interface StepSpan extends Interval {
  readonly state: StepState;
  /** Completes "waiting for ...". */
  readonly waitingFor?: string;
}

export interface Retry {
  /** When it was decided to try again. */
  readonly at: number;
  /** The service and the operation. */
  readonly call: string;
  readonly code: string;
  readonly message: string;
}

/** What a step can wait for in another. `ended` is for steps that have no stages, such as an upload or a deletion. */
export type Stage = 'accepted' | 'configured' | 'ready' | 'ended';

export interface StepTiming extends Step {
  /** `accepted`: the run did not wait for it to be ready. */
  readonly status: 'done' | 'accepted' | 'unneeded' | 'failed' | 'cancelled';
  /** Why it failed. */
  readonly problem?: string;
  readonly startedAt: number;
  readonly endedAt: number;
  /** Of all that it had to wait for before it started, what came last. `step` is a key. */
  readonly blockedBy?: { readonly step: number; readonly until: Stage };
  /** Without gaps, from the start of its phase to `endedAt`. */
  readonly spans: readonly StepSpan[];
  readonly retries: readonly Retry[];
}

/** The part of a step that held up the next one. `step` is a key. */
export interface CriticalStep extends Interval {
  readonly step: number;
}

export interface Timing {
  /** In milliseconds since the epoch. */
  readonly startedAt: number;
  /** The sum of `split`. */
  readonly total: number;
  readonly split: TimeSplit;
  /** Those that started, in that order. */
  readonly steps: readonly StepTiming[];
  /** First step first. */
  readonly criticalPath: readonly CriticalStep[];
}
