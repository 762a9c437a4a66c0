import type { Plan } from '../core/plan.ts';

export interface StackSummary {
  readonly stack: string;
  readonly stackName: string;
  /** Absent for an environment-agnostic stack. */
  readonly account?: string;
  readonly region?: string;
  readonly dependencies: readonly string[];
}

export interface SynthResult {
  readonly directory: string;
  /** `named` is false for a stack that is there only because another depends on it. */
  readonly stacks: readonly (StackSummary & { readonly template: unknown; readonly named: boolean })[];
}

export interface DiffResult {
  readonly plan: Plan;
  readonly changed: boolean;
  /** Text tables, when the plan changes permissions or network rules. */
  readonly securityChanges?: string;
}

export interface Storage {
  readonly purpose: 'state' | 'assets';
  readonly bucket: string;
  readonly created: boolean;
}

export interface Unlocked {
  readonly stackName: string;
  readonly region: string;
  /** Who held the lock, if anyone did. */
  readonly holder?: string;
}

export interface PublishedAsset {
  readonly stack: string;
  readonly name: string;
  readonly kind: 'file' | 'image';
  /** `bucket/key`, or `repository:tag`. */
  readonly address: string;
  /** False if it was already there. */
  readonly uploaded: boolean;
}
