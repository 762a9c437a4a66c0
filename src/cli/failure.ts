import { inspect } from 'node:util';
import { Cancelled, CrowflyError, messageOf, type Problem } from '../core/errors.ts';

export const isExpected = (error: unknown) => error instanceof CrowflyError || error instanceof Cancelled;

/** What to tell the user about an error that ended a command. */
export function problemsFor(error: unknown, verbose = false): readonly Problem[] {
  if (error instanceof CrowflyError) return error.problems;
  if (error instanceof Cancelled) return [{ code: 'interrupted', summary: 'the run was interrupted' }];
  const next = `report it, with ${verbose ? 'the stack trace' : 'the stack trace that --verbose prints'}.`;
  return [{ code: 'unexpected', summary: messageOf(error), detail: 'This is a bug in crowfly.', next }];
}

/** Stacks and causes only: an error's other fields can hold a signed request. */
export function traceOf(error: unknown, depth = 0): string {
  if (!(error instanceof Error)) return inspect(error, { depth: 0 });
  const cause = error.cause === undefined || depth > 8 ? '' : `\nCaused by ${traceOf(error.cause, depth + 1)}`;
  return `${error.stack ?? error.message}${cause}`;
}
