import type { Limits } from '../core/limits.ts';
import type { CommonOptions } from './options.ts';

export interface DriftOptions extends CommonOptions, Limits {
  /** Stack names or construct paths, in `region` if that is given. Default: every deployed stack. */
  readonly stacks?: readonly string[];
  /** Every deployed stack. `revert` and `accept` need this or names, where there are several. */
  readonly all?: boolean;
  /** Changes AWS back to what was deployed. */
  readonly revert?: boolean;
  /** Records what AWS has as what was deployed. */
  readonly accept?: boolean;
  /** Says what `revert` or `accept` would do. */
  readonly dryRun?: boolean;
  /** Lets `revert` delete data, such as a table's replica that was added by hand. */
  readonly allowDataLoss?: boolean;
}
