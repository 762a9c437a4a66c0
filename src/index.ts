export { bootstrap } from './actions/bootstrap.ts';
export { deploy } from './actions/deploy.ts';
export { destroy } from './actions/destroy.ts';
export type * from './actions/doctor-types.ts';
export { doctor } from './actions/doctor.ts';
export type * from './actions/drift-options.ts';
export { drift } from './actions/drift.ts';
export { diff, diff as plan } from './actions/diff.ts';
export { events } from './actions/events.ts';
export type * from './actions/export-options.ts';
export { exportStacks } from './actions/export.ts';
export { forceUnlock } from './actions/force-unlock.ts';
export { gc } from './actions/gc/gc.ts';
export type * from './actions/gc/types.ts';
export { graph } from './actions/graph.ts';
export { outputs, stateList, stateResources, stateShow } from './actions/inspect.ts';
export type * from './actions/inspect-types.ts';
export { importResources } from './actions/import/import.ts';
export { migrate } from './actions/import/migrate.ts';
export type * from './actions/import/types.ts';
export { list } from './actions/list.ts';
export { orphan, type OrphanOptions, stateOrphan, type StateOrphanOptions } from './actions/orphan.ts';
export { publishAssets } from './actions/publish-assets.ts';
export type * from './actions/options.ts';
export type * from './actions/results.ts';
export { rollback } from './actions/rollback.ts';
export { stateDestroy, type StateDestroyOptions } from './actions/state-destroy.ts';
export { sweep } from './actions/sweep/sweep.ts';
export type * from './actions/sweep/types.ts';
export { synth } from './actions/synth.ts';
export { wait } from './actions/wait.ts';
export { watch } from './actions/watch/watch.ts';
export type { AccountAccess, Credentials } from './aws/access-options.ts';
export type { Clock } from './core/clock.ts';
export type * from './core/drift.ts';
export { Cancelled, CrowflyError, type Problem } from './core/errors.ts';
export type { Event, Host, Phase, Question, RoundCause, Step, StepStatus } from './core/events.ts';
export type { Json, JsonObject } from './core/json.ts';
export type * from './core/history.ts';
export type * from './core/export-plan.ts';
export type { DurationByType, Limits } from './core/limits.ts';
export type { DeployOutcome, Outcome, ResourceName, StackOutcome } from './core/outcome.ts';
export type {
  Action,
  DataDeletion,
  Plan,
  Replacement,
  ResourceChange,
  StackName,
  StackPlan,
  ValueChange,
} from './core/plan.ts';
export type * from './core/resource-provider.ts';
export type * from './core/run-graph.ts';
export type * from './core/timing.ts';
export { Unknown, type Value } from './core/value.ts';
