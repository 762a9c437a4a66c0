import type { Problem } from '../core/errors.ts';
import type { Json } from '../core/json.ts';
import { didYouMean } from '../core/nearest.ts';
import { missingTransform, type Path, quoted } from './faults.ts';
import { FUNCTION_NAMES } from './intrinsics/table.ts';
import { forgedSeal, SEALED_PREFIX } from './sealing.ts';

/** Far more than any real template needs, and far less than the call stack holds. */
export const DEEPEST_NESTING = 200;

/** How much of the path to an over-deep value is worth showing. */
const SHOWN_DEPTH = 6;

export const isLoop = (key: string) => key.startsWith('Fn::ForEach::');

/** For a call that is still there once the transforms have run. */
export const UNUSABLE_TRANSFORM: Problem = {
  code: 'bad-transform',
  summary: 'this transform cannot be run',
  next: 'Give it a literal Name. Put AWS::LanguageExtensions in the Transform section, and no transform in what a macro returns.',
};

function problemWithFunction(key: string, alone: boolean, extended: boolean): Problem | undefined {
  if (key === 'Fn::Transform') return UNUSABLE_TRANSFORM;
  if (isLoop(key)) return extended ? undefined : missingTransform('Fn::ForEach').problems[0];
  if (!FUNCTION_NAMES.has(key)) {
    const next = `${didYouMean(key, FUNCTION_NAMES)}Use one of CloudFormation's intrinsic functions.`;
    return { code: 'unknown-function', summary: `unknown function ${quoted(key)}`, next };
  }
  if (alone) return undefined;
  return { code: 'bad-expression', summary: `${key} has other keys beside it`, next: 'Give it an object of its own.' };
}

/** Reports what is wrong wherever it stands, even in a branch or a resource that a condition leaves out. */
export function checkSyntax(template: Json, extended: boolean, report: (problem: Problem, path: Path) => void): void {
  const path: (string | number)[] = [];

  function visitChild(step: string | number, child: Json): void {
    path.push(step);
    visit(child);
    path.pop();
  }

  function visit(node: Json): void {
    if (node === null) {
      report(
        { code: 'bad-template', summary: 'null is not allowed in a template', next: 'Leave the value out.' },
        path,
      );
    } else if (typeof node === 'string') {
      if (node.includes(SEALED_PREFIX)) report(forgedSeal('the template').problems[0], path);
    } else if (typeof node !== 'object') {
      return;
    } else if (path.length >= DEEPEST_NESTING) {
      const summary = `the template nests more than ${DEEPEST_NESTING} levels deep`;
      report({ code: 'too-deep', summary, next: 'Flatten that value.' }, path.slice(0, SHOWN_DEPTH));
    } else if (Array.isArray(node)) {
      node.forEach((item, i) => visitChild(i, item));
    } else {
      const keys = Object.keys(node);
      for (const key of keys) {
        const problem = key.startsWith('Fn::') && problemWithFunction(key, keys.length === 1, extended);
        if (problem) report(problem, path);
        visit(key);
        visitChild(key, node[key] as Json);
      }
    }
  }

  visit(template);
}
