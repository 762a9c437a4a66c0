// What is remembered of a run. It has no room for a property's value: no message, physical id or output.

export interface HistoryStep {
  readonly action: string;
  readonly path: string;
  readonly type: string;
  readonly status: string;
  /** Milliseconds since the run took the lease. */
  readonly startedAt: number;
  readonly endedAt: number;
}

export interface HistoryFailure {
  /** As a Problem's. */
  readonly code: string;
  /** A construct path. */
  readonly at: string;
  /** The service and operation that AWS refused, and its name for the error. */
  readonly call?: string;
  readonly awsCode?: string;
}

export interface HistoryRun {
  readonly id: string;
  /** The stack's construct path. */
  readonly stack: string;
  /** The command that held the lease, such as `deploy`. */
  readonly operation: string;
  /** `user@host`. */
  readonly by: string;
  /** Milliseconds since the epoch. */
  readonly startedAt: number;
  readonly endedAt: number;
  /** Of the whole run, which may have had other stacks too. */
  readonly result: 'succeeded' | 'failed' | 'interrupted';
  readonly failures: readonly HistoryFailure[];
  /** This stack's, in the order in which they started. */
  readonly steps: readonly HistoryStep[];
  /** How many more there were than could be kept. */
  readonly omittedSteps: number;
}
