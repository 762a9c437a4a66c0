import type { Problem } from './errors.ts';
import type { StackExport } from './export-plan.ts';
import type { DeployOutcome } from './outcome.ts';
import type { Plan, ResourceChange } from './plan.ts';

export type Phase =
  | 'synthesizing'
  | 'planning'
  | 'applying'
  | 'cleaning-up'
  | 'rolling-back'
  | 'destroying'
  | 'running';

/** One piece of visible work. */
export interface Step {
  /** Unique in the run. */
  readonly key: number;
  readonly action: 'publish' | 'create' | 'update' | 'replace' | 'finish' | 'restore' | 'delete' | 'retain';
  readonly stack: string;
  /** A construct path; for an asset, its stack's path and its name. */
  readonly path: string;
  /** A resource type, `Asset` or `Image`. */
  readonly type: string;
}

export type StepStatus =
  | { readonly status: 'started' }
  /** Sent when the reason changes. `waitingFor` completes "waiting for ...". */
  | { readonly status: 'waiting'; readonly waitingFor: string }
  /** AWS has taken it, and is not done with it. Under `wait: false`, this can be a step's last word. */
  | { readonly status: 'accepted'; readonly id: string }
  /** It has run for longer than its warn-after time. */
  | { readonly status: 'slow' }
  | { readonly status: 'done'; readonly id?: string }
  /** It turned out that there was nothing to do. */
  | { readonly status: 'unneeded' }
  | { readonly status: 'failed'; readonly problem: Problem }
  /** Stopped because something else failed, or the user asked. */
  | { readonly status: 'cancelled' };

/**
 * - `asset-edit`: only files of assets changed, so the app was not run first.
 * - `correction`: the app, run after such a round, failed or gave something else.
 */
export type RoundCause = 'start' | 'edit' | 'asset-edit' | 'correction' | 'lock-lost';

type WatchEventBody =
  /** `files` are relative to the app's directory. */
  | { readonly event: 'round'; readonly round: number; readonly cause: RoundCause; readonly files: readonly string[] }
  /** A round that failed before it changed anything has no `outcome`. */
  | {
      readonly event: 'round-ended';
      readonly round: number;
      readonly elapsed: number;
      readonly outcome?: DeployOutcome;
      readonly problems: readonly Problem[];
    }
  /** There is nothing to do until the next edit. */
  | { readonly event: 'watching' }
  /** `source` is the function's construct path, or the log group's name if the writer is unknown. */
  | {
      readonly event: 'log';
      readonly source: string;
      readonly logGroup: string;
      readonly loggedAt: number;
      readonly message: string;
    };

export type EventBody =
  | WatchEventBody
  | { readonly event: 'notice'; readonly level: 'info' | 'warning'; readonly message: string; readonly at?: string }
  | { readonly event: 'app-output'; readonly stream: 'stdout' | 'stderr'; readonly line: string }
  /** `source` is a local container's name, after its task's label if there are several tasks. */
  | { readonly event: 'container-log'; readonly source: string; readonly message: string }
  /** `steps` is how many steps the phase has, where it has any. */
  | { readonly event: 'phase'; readonly phase: Phase; readonly steps?: number }
  | { readonly event: 'plan'; readonly plan: Plan }
  /** `elapsed` is in milliseconds since the step started. */
  | ({ readonly event: 'step'; readonly step: Step; readonly elapsed: number } & StepStatus);

/** `time` is in milliseconds since the epoch. */
export type Event = EventBody & { readonly time: number };

export type Emit = (event: EventBody) => void;

export type Question =
  /** `doomed` has a line for each thing that is to be deleted. */
  | { readonly question: 'sweep' | 'gc'; readonly doomed: readonly string[]; readonly plan?: undefined }
  /** `securityChanges` is a set of text tables, present when the plan changes permissions or network rules. */
  | { readonly question: 'deploy'; readonly plan: Plan; readonly securityChanges?: string }
  /** A yes accepts the stacks' `sideEffects` too. */
  | { readonly question: 'export'; readonly plan: Plan; readonly stacks: readonly StackExport[] }
  /**
   * If none of the replacements is certain, a no lets the deploy go on, and fail rather than make one. A watch also asks
   * about deletions.
   */
  | { readonly question: 'data-loss'; readonly plan: Plan; readonly resources: readonly ResourceChange[] }
  | { readonly question: 'destroy' | 'import' | 'migration' | 'orphan' | 'rollback'; readonly plan: Plan };

/** The only way in which crowfly talks to its user. */
export interface Host {
  tell?(event: Event): void;
  /** Without it, a run that needs approval fails. */
  ask?(question: Question): Promise<boolean>;
}
