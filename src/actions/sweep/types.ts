import type { Problem } from '../../core/errors.ts';
import type { DeletionOptions, Limits } from '../../core/limits.ts';
import type { CommonOptions } from '../options.ts';

export interface SweepOptions extends CommonOptions, Limits, Pick<DeletionOptions, 'removeProtection'> {
  /** Stack names, deployed or not. Default: every stack. */
  readonly stacks?: readonly string[];
  /** Without it, they are only listed. */
  readonly delete?: boolean;
  /** The ids of resources to leave, with what is tied to them. */
  readonly keep?: readonly string[];
  readonly allowDataLoss?: boolean;
  readonly yes?: boolean;
  readonly dryRun?: boolean;
}

export interface SweptName {
  readonly type: string;
  readonly id: string;
  /** The stack that made it. */
  readonly stackName: string;
  readonly region: string;
}

export interface SweptResource extends SweptName {
  /** `unrecorded`: marked, and in no state. `retained`: left by a rollback. `child`: part of `parent`, and untagged. */
  readonly kind: 'unrecorded' | 'retained' | 'child';
  readonly parent?: string;
  readonly holdsData: boolean;
  /** `remaining`: it was to be deleted, and was not. */
  readonly status: 'found' | 'deleted' | 'remaining';
}

export interface SweepResult {
  readonly status: 'succeeded' | 'partial';
  readonly regions: readonly string[];
  readonly resources: readonly SweptResource[];
  /** What would be among `resources`, but for the reason given. */
  readonly spared: readonly (SweptName & { readonly reason: string })[];
  readonly problems: readonly Problem[];
}
