import type { Problem } from '../core/errors.ts';
import type { Declarations } from './declarations.ts';
import { Evaluation } from './evaluation.ts';
import { type Path, throwRootCauses } from './faults.ts';
import { INTRINSICS } from './intrinsics/table.ts';
import type { Scope } from './scope.ts';

/** For `what` is settled while binding, such as "a condition". */
export function whileBinding(template: Declarations, what: string, at: string, problems: Problem[], path?: Path) {
  const { outside } = template.input;
  return new Evaluation({ template, functions: INTRINSICS, outside, reach: what, at, problems }, path);
}

/** Runs `work` with access to resources and other stacks, and throws all the faults that it meets. */
export function inScope<T>(template: Declarations, scope: Scope, at: string, work: (evaluation: Evaluation) => T): T {
  const problems: Problem[] = [];
  const result = work(new Evaluation({ template, functions: INTRINSICS, outside: scope, reach: scope, at, problems }));
  throwRootCauses(problems);
  return result;
}
