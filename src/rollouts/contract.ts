// What the constructs write into a template, and the handlers, the engine and the sandbox read. Deployed stacks hold
// these texts, so they never change.

export const BARRIER_TYPE = 'Custom::CrowflyRolloutBarrier';

/** CloudFormation gives a handler every value as text. */
export interface BarrierProperties {
  /** A name or an ARN, as is `Service`. */
  readonly Cluster: string;
  readonly Service: string;
  /** The ARN of the revision whose deployment must finish. */
  readonly TaskDefinition: string;
  readonly TimeoutSeconds: number | string;
}

/** The tag on a service's task definition, and the docker label on its main container, that name its migration's. */
export const MIGRATION_POINTER = 'crowfly.migration-task-definition';

/** The docker label that says what a container is for. */
export const PURPOSE_LABEL = 'crowfly.purpose';
export type Purpose = 'migration' | 'schema-gate';

/** The `hookDetails` that a migration's lifecycle hook is configured with. */
export interface MigrationHookSettings {
  /** The task is stopped, and the deployment fails, after this long. */
  readonly timeoutSeconds: number;
}

/** Folders of the build, beside the constructs. Each has an `index.mjs` that exports `handler`. */
export const HANDLERS = { barrier: 'handlers/rollout-barrier', hook: 'handlers/migration-hook' } as const;
