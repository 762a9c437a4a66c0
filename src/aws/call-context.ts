import type { Slots } from '../core/slots.ts';
import type { Retry, StepState } from '../core/timing.ts';

/** What this piece of work, and the work that it depends on, has lately done. It tells lag from a real refusal. */
export interface History {
  iamWrites(): number[];
  lastCreatedAt(): number;
}

export const justCreated = (at: number): History => ({ iamWrites: () => [], lastCreatedAt: () => at });

/** Told how a piece of work spends its time. */
export interface CallObserver {
  /** Returns the function that leaves the state. States can overlap. */
  enter(state: StepState, waitingFor?: string): () => void;
  retrying(retry: Retry): void;
}

/** On whose behalf calls are made. */
export interface CallContext {
  /** Stops waits and calls not yet sent. A call in flight always finishes, so that its result can be recorded. */
  readonly signal?: AbortSignal;
  /** Higher goes first wherever calls queue. */
  readonly priority?: number;
  /** Held only while a call is in flight. */
  readonly slots?: Slots;
  readonly history?: History;
  readonly observer?: CallObserver;
  /** A write that may have taken effect is not sent again; the caller looks instead. */
  readonly writeAtMostOnce?: boolean;
  /** Gives up at the first failure: for a call that is only nice to have. */
  readonly noRetries?: boolean;
  /** Throws to stop a write, just before it is sent. */
  beforeWrite?(): Promise<void>;
  /** Told of each write that took effect, or may have. */
  afterWrite?(service: string, operation: string): void;
  /** Told what the work is waiting for. */
  onWait?(waitingFor: string): void;
}
