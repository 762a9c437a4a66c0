import { CrowflyError, type Problem, throwIfAny } from '../core/errors.ts';
import { didYouMean } from '../core/nearest.ts';
import { maskSealed } from '../core/secret-text.ts';

export type Path = readonly (string | number)[];

const LONGEST_QUOTE = 300;
const NEEDED_UP_FRONT = 'needed-up-front';

export const fault = (code: string, summary: string, next: string) => new CrowflyError({ code, summary, next });

export const neededUpFront = (what: string, source: string) =>
  fault(
    NEEDED_UP_FRONT,
    `${what} must be known before the deploy starts, but waits for ${source}`,
    'Deploy the stack that produces that value first, or use a value that exists already.',
  );

export const missingTransform = (feature: string) =>
  fault(
    'missing-transform',
    `${feature} needs the AWS::LanguageExtensions transform`,
    "Add it to the template: stack.addTransform('AWS::LanguageExtensions').",
  );

/** Users' text, fit for a message: on one line, of bounded length, and with sealed parts masked. */
export function quoted(text: string): string {
  const masked = maskSealed(text);
  return JSON.stringify(masked.length > LONGEST_QUOTE ? `${masked.slice(0, LONGEST_QUOTE)}...` : masked);
}

/** What a value is, without showing it: it may be a secret. */
export function kindOf(value: unknown): string {
  if (value === undefined) return 'absent';
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'object') return 'an object';
  return typeof value === 'string' ? 'text' : `a ${typeof value}`;
}

export const dotted = (path: Path) =>
  path.map((step, i) => (typeof step === 'number' ? `[${step}]` : i === 0 ? step : `.${step}`)).join('');

export function placed(problem: Problem, at: string, path: Path): Problem {
  const where = path.length > 0 ? `In ${dotted(path)}.` : undefined;
  return { ...problem, at: problem.at ?? at, detail: [where, problem.detail].filter(Boolean).join(' ') || undefined };
}

/** One problem for each key of `object` that is not in `known`. `what` is such as "resource attribute". */
export function strayKeys(object: object, known: readonly string[], what: string, at?: string): Problem[] {
  return Object.keys(object)
    .filter((key) => !known.includes(key))
    .map((key) => ({
      code: 'bad-template',
      summary: `unknown ${what} ${quoted(key)}`,
      at,
      next: `${didYouMean(key, known)}Use only ${known.join(', ')}.`,
    }));
}

/** What is faulty evaluates to an unknown, so a value that is merely missing is a root cause only on its own. */
export function throwRootCauses(problems: readonly Problem[]): void {
  const causes = problems.filter(({ code }) => code !== NEEDED_UP_FRONT);
  throwIfAny(causes.length > 0 ? causes : problems);
}
