// Which stacks an app is asked to bundle. aws-cdk-lib reads the patterns with minimatch, and we select with picomatch.
import type { StackOutline } from './stack-artifact.ts';

export const EVERY_STACK = '**';

/** A pattern that matches the path. Matching a little more only costs a bundle. */
export const patternOf = (path: string) => path.replace(/[*[\]{}()!+@#|\\]/g, '?');

/** The two libraries agree on a single `*`, and differ in corners of the rest. */
const isPlainGlob = (pattern: string) =>
  pattern.includes('*') && /^[\w*/ -]+$/.test(pattern) && !pattern.includes('**');

/** Those of `stacks` whose assets an app that was given `patterns` may have left unbundled. */
export async function unbundled<Stack extends StackOutline>(stacks: readonly Stack[], patterns: readonly string[]) {
  if (patterns.includes(EVERY_STACK)) return [];
  const globs = patterns.filter(isPlainGlob);
  const matchesGlob = globs.length > 0 ? (await import('picomatch')).default(globs) : () => false;
  return stacks.filter(({ path }) => !patterns.includes(patternOf(path)) && !matchesGlob(path));
}
