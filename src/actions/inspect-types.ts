import type { HistoryRun } from '../core/history.ts';
import type { JsonObject } from '../core/json.ts';
import type { StackName } from '../core/plan.ts';
import type { CommonOptions } from './options.ts';

export interface InspectOptions extends CommonOptions {
  /** Stack names or construct paths, in `region` if that is given. Default: every stack in the state bucket. */
  readonly stacks?: readonly string[];
}

export interface EventsOptions extends InspectOptions {
  /** How many of each stack's latest runs to give. Default: all that are kept. */
  readonly last?: number;
}

export interface DeployedStack extends StackName {
  /** `unfinished`: a deploy or destroy is under way, or stopped part way. `settling`: `wait` has work to do. */
  readonly status: 'deployed' | 'settling' | 'unfinished';
  /** How many it manages. */
  readonly resourceCount: number;
  /** When one of them last changed, in milliseconds since the epoch. */
  readonly changedAt?: number;
  /** The run that holds its lease. */
  readonly lockedBy?: string;
}

export interface DeployedResource {
  readonly logicalId: string;
  readonly path: string;
  readonly type: string;
  /** Absent while it is `creating`. */
  readonly id?: string;
  /** An `old-copy` awaits cleanup, and a `leftover` is what a rollback left in AWS. */
  readonly status:
    | 'ready'
    | 'creating'
    | 'updating'
    | 'settling'
    | 'failed'
    | 'deleting'
    | 'old-copy'
    | 'leftover'
    | 'orphaned';
}

export interface ResourceDetails extends DeployedResource {
  readonly deletionPolicy: string;
  readonly properties: JsonObject;
  readonly attributes: JsonObject;
}

export interface StackResources extends StackName {
  readonly resources: readonly DeployedResource[];
}

export interface StackOutputs extends StackName {
  readonly outputs: Readonly<Record<string, string>>;
  /** Export names, by output. Those of nested stacks are under names such as `Child/Name`. */
  readonly exports: Readonly<Record<string, string>>;
  /** The outputs that have no value until `wait` has run. */
  readonly pending: readonly string[];
}

export interface StackDetails extends DeployedStack, StackOutputs {
  /** The state document, as an S3 URI. */
  readonly location: string;
  readonly terminationProtection: boolean;
  readonly parameters: Readonly<Record<string, string>>;
  readonly tags: Readonly<Record<string, string>>;
  readonly imports: readonly string[];
  readonly resources: readonly ResourceDetails[];
}

export interface StackHistory extends StackName {
  /** Oldest first. */
  readonly runs: readonly HistoryRun[];
}
