import type { Problem } from './errors.ts';
import type { Plan, StackName } from './plan.ts';
import type { Timing } from './timing.ts';

export interface ResourceName {
  readonly path: string;
  readonly type: string;
  readonly id: string;
}

export interface StackOutcome extends StackName {
  /** `partial`: the stack is between two versions, and its state says exactly where. */
  readonly status: 'unchanged' | 'planned' | 'deployed' | 'destroyed' | 'orphaned' | 'rolled-back' | 'partial';
  /** With secrets masked. */
  readonly outputs: Readonly<Record<string, string>>;
  /** Accepted by AWS and not waited for. */
  readonly settling: readonly ResourceName[];
  /** Left in AWS by this run, because of a `Retain` policy. */
  readonly retained: readonly ResourceName[];
  /** The final snapshots that this run took. Each `id` is the snapshot's. */
  readonly snapshots: readonly ResourceName[];
  /** What should have been deleted and is still there. */
  readonly remaining: readonly ResourceName[];
}

/** How a deploy or destroy ended. One that fails before it changes anything throws a CrowflyError instead. */
export interface Outcome {
  /** `failed`: every stack either finished or is back where it was. `partial`: at least one is neither. */
  readonly status: 'succeeded' | 'failed' | 'partial';
  readonly plan: Plan;
  readonly stacks: readonly StackOutcome[];
  /** Root causes, first one first. */
  readonly problems: readonly Problem[];
  /** What to do now, unless it succeeded. */
  readonly next?: string;
}

export interface DeployOutcome extends Outcome {
  readonly timing: Timing;
}
