import type { Problem } from '../../core/errors.ts';
import type { OpenStack } from '../open-stack.ts';

/** The operation that holds the lease while a stack is taken over. */
export const MIGRATION = 'migration';

export const RESUME_MIGRATION = 'run `crowfly import --migrate-from-cloudformation` again: it picks up from here.';

/** While two tools hold the same resources, neither may change them. */
export function unfinishedMigration({ state, name }: OpenStack): Problem[] {
  const summary = 'its migration from CloudFormation has not finished';
  return state.migration?.retiring
    ? [{ code: 'unfinished-migration', summary, at: name.stack, next: RESUME_MIGRATION }]
    : [];
}
