/** Milliseconds, for every type or for the ones named. */
export interface DurationByType {
  readonly default?: number;
  readonly byType?: Readonly<Record<string, number>>;
}

export interface Limits {
  /** How many calls about resources may be in flight. Waiting does not count. Default 64. */
  readonly concurrency?: number;
  /** How many stacks may be changing at once. Default: all. */
  readonly stackConcurrency?: number;
  /** Default 8. */
  readonly assetPublishConcurrency?: number;
  /** Default 4. */
  readonly imageBuildConcurrency?: number;
  /** Default 30 minutes, or longer for a type that needs it. */
  readonly resourceTimeout?: DurationByType;
  /** Default 5 minutes, or longer for a type that needs it. */
  readonly resourceWarnAfter?: DurationByType;
  /** Milliseconds that an update waits before it puts code to work under new permissions. Default 10 seconds. */
  readonly iamWait?: number;
  /** Milliseconds to wait for another run that holds a stack. Default 10 minutes. */
  readonly lockTimeout?: number;
}

/** How resources are deleted, in a destroy, a cleanup or a rollback. */
export interface DeletionOptions {
  /** Takes no snapshot where the policy is `Snapshot`. */
  readonly skipFinalSnapshot?: boolean;
  /** Turns a resource's deletion protection off before deleting it. */
  readonly removeProtection?: boolean;
}
