import type { AccessOptions } from '../aws/access-options.ts';
import type { Clock } from '../core/clock.ts';
import type { Host } from '../core/events.ts';
import type { DeletionOptions, Limits } from '../core/limits.ts';
import type { MoveOptions } from '../core/move-options.ts';
import type { ResourceProvider } from '../core/resource-provider.ts';

export interface CommonOptions extends AccessOptions {
  readonly host?: Host;
  /** Stops the run: nothing new starts, and what is in flight is recorded. */
  readonly signal?: AbortSignal;
  /** Where cdk.json is. Default: the current directory. */
  readonly cwd?: string;
  /** For the app and for crowfly's own variables. The SDK's credential chain always reads the process's. */
  readonly env?: NodeJS.ProcessEnv;
  readonly clock?: Clock;
  /** Default: `CROWFLY_STATE_BUCKET`, then cdk.json, then `crowfly-state-<account>`. */
  readonly stateBucket?: string;
  /** Default: cdk.json, then `crowfly`. */
  readonly statePrefix?: string;
  /** For types of your own, or in place of the route of an AWS type. */
  readonly providers?: readonly ResourceProvider<unknown>[];
  /** Paths, from `cwd`, of modules whose default export is a provider or a list of them. Added to those of cdk.json. */
  readonly providerModule?: readonly string[];
}

export interface AppOptions extends CommonOptions {
  /** A command, or the directory of a finished assembly. Default: cdk.json. */
  readonly app?: string;
  readonly build?: string;
  readonly output?: string;
  readonly context?: Readonly<Record<string, string>>;
  readonly pathMetadata?: boolean;
  readonly assetMetadata?: boolean;
  readonly versionReporting?: boolean;
  readonly staging?: boolean;
  /** Whether aws-cdk-lib validates the templates. Default: in `synth`, and before a changed one passes the app's gate. */
  readonly validation?: boolean;
  readonly debug?: boolean;
  /** False fails on context that cdk.context.json lacks, instead of looking it up. Default true. */
  readonly lookups?: boolean;
  /** Fail on warning annotations too. */
  readonly strict?: boolean;
  readonly ignoreErrors?: boolean;
  /** Patterns over the stacks' construct paths. */
  readonly stacks?: readonly string[];
  readonly all?: boolean;
  readonly exclusively?: boolean;
}

export interface PlanOptions extends AppOptions, MoveOptions {
  /** By `Name`, for every stack that declares it, or by `Stack:Name`. */
  readonly parameters?: Readonly<Record<string, string>>;
  /** Whether a parameter that is not given keeps the value last given. Default true. */
  readonly previousParameters?: boolean;
  /** In place of the tags that the app gives its stacks. */
  readonly tags?: Readonly<Record<string, string>>;
  /** The construct paths of resources to replace, whether or not they have changed. */
  readonly recreate?: readonly string[];
  /** Columns for the tables of changes to permissions and network rules. Default 120. */
  readonly tableWidth?: number;
}

export type Approval = 'never' | 'any-change' | 'broadening';

export interface DeployOptions extends PlanOptions, Limits, DeletionOptions {
  /** Approves without asking, except for a loss of data. */
  readonly yes?: boolean;
  /** Lets a replacement delete the old copy of a resource that holds data. */
  readonly allowDataLoss?: boolean;
  /** Default: cdk.json, then `broadening`. */
  readonly requireApproval?: Approval;
  readonly outputsFile?: string;
  /** Where to write a timeline of the deploy, as HTML. */
  readonly report?: string;
  /** Where `timing` begins, in milliseconds since the epoch. Default: now. */
  readonly startedAt?: number;
  /** Plans and writes nothing. */
  readonly dryRun?: boolean;
  /** Goes through a stack that has no changes too, checking that its assets are still published. */
  readonly force?: boolean;
  /** False returns once everything is accepted. Default true. */
  readonly wait?: boolean;
  /** Starts no resource until all that it refers to or depends on is ready. */
  readonly waitForReady?: boolean;
  /** Default true. */
  readonly rollback?: boolean;
  readonly skipAssets?: boolean;
  /** Reads the stacks' resources first and plans from what AWS has, which undoes changes made by hand. */
  readonly revertDrift?: boolean;
  /** Once the deploy has succeeded, destroys the stacks that have certainly left the app. */
  readonly prune?: boolean;
  /** Each `region/name`: stacks to prune even if it is in doubt whether they have left. */
  readonly pruneStack?: readonly string[];
  /** An app with no stacks is no error. */
  readonly ignoreNoStacks?: boolean;
}

type OneOff =
  | 'allowDataLoss'
  | 'dryRun'
  | 'recreate'
  | 'revertDrift'
  | 'move'
  | 'prune'
  | 'pruneStack'
  | keyof DeletionOptions;

export interface WatchOptions extends Omit<DeployOptions, OneOff> {
  /** Whether to tell what the functions log. Default true. */
  readonly logs?: boolean;
  /** Milliseconds without an edit after which the stacks' locks are released. Default: two minutes. */
  readonly holdLock?: number;
}

export interface DestroyOptions extends AppOptions, Limits, DeletionOptions {
  readonly yes?: boolean;
  readonly dryRun?: boolean;
}

export interface WaitOptions extends CommonOptions, Limits, DeletionOptions {
  /** Stack names or construct paths, in `region` if that is given. Default: every stack that is settling. */
  readonly stacks?: readonly string[];
}

export interface RollbackOptions extends CommonOptions, Limits, DeletionOptions {
  /** Stack names or construct paths, in `region` if that is given. Default: the one with an unfinished deploy. */
  readonly stacks?: readonly string[];
  /** Every stack with an unfinished deploy, if none is named. */
  readonly all?: boolean;
  /** Construct paths or logical ids of resources to leave as they are. */
  readonly orphan?: readonly string[];
  readonly yes?: boolean;
  readonly dryRun?: boolean;
}

export interface PublishOptions extends AppOptions, Pick<Limits, 'assetPublishConcurrency' | 'imageBuildConcurrency'> {}

export interface BootstrapOptions extends CommonOptions {
  /** Each `aws://account/region` or `account/region`. Default: the credentials' account, in the default region. */
  readonly environments?: readonly string[];
}

export interface ForceUnlockOptions extends AppOptions {
  /** Without an app, these are stack names in the default region. With one, patterns as usual. */
  readonly stacks?: readonly string[];
}
