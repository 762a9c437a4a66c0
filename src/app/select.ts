import { CrowflyError, type Problem, throwIfAny } from '../core/errors.ts';
import { didYouMean } from '../core/nearest.ts';
import { declaresNestedStack, nestedStackPath } from '../core/nested-stacks.ts';
import type { StackOutline } from './stack-artifact.ts';

export interface Selection {
  readonly command: 'deploy' | 'destroy' | 'diff' | 'synth' | 'list' | 'local';
  /** Globs over stacks' paths. */
  readonly patterns: readonly string[];
  /** Every top-level stack. */
  readonly all?: boolean;
  /** Without the dependencies (for destroy, the dependents) of the chosen stacks. */
  readonly exclusively?: boolean;
}

type Stacks = readonly StackOutline[];

/** Dependencies come first. As with cdk, patterns that match nothing are an error except for destroy and list. */
export async function selectStacks<Stack extends StackOutline>(
  { stacks }: { readonly stacks: readonly Stack[] },
  selection: Selection,
): Promise<Stack[]> {
  const { command, patterns, exclusively } = selection;
  const chosen = patterns.length > 0 ? await matching(stacks, selection) : byDefault(stacks, selection);
  const paths = new Set(chosen.map(({ path }) => path));

  // The assembly is in dependency order, so one pass in the right direction reaches everything.
  if (command === 'destroy' && !exclusively) {
    for (const stack of stacks) if (stack.dependencies.some((path) => paths.has(path))) paths.add(stack.path);
  } else if (command === 'list' || !exclusively) {
    for (const stack of stacks.toReversed()) {
      if (paths.has(stack.path)) for (const path of stack.dependencies) paths.add(path);
    }
  }
  return stacks.filter(({ path }) => paths.has(path));
}

function byDefault(stacks: Stacks, { command, all }: Selection): Stacks {
  if (command === 'list' || command === 'local') return stacks;
  if (stacks.length === 0) {
    throw new CrowflyError({ code: 'no-stacks', summary: 'the app has no stacks', next: 'Add a Stack to the app.' });
  }
  const topLevel = stacks.filter((stack) => stack.topLevel);
  if (command === 'synth') return topLevel;
  if (topLevel.length === 0) {
    throw refusal(stacks, {
      code: 'no-top-level-stacks',
      summary: 'every stack of the app is inside a Stage',
      next: "Name the stacks. '<Stage>/*' selects those of a Stage, and '**' all of them.",
    });
  }
  if (all || command === 'diff' || topLevel.length === 1) return topLevel;
  throw refusal(stacks, {
    code: 'ambiguous-stack',
    summary: 'the app has more than one stack',
    next: `Name the stacks to ${command}, or pass --all.`,
  });
}

async function matching(stacks: Stacks, { command, patterns, all }: Selection): Promise<Stacks> {
  if (all) {
    const summary = '--all cannot be combined with stack names';
    throw new CrowflyError({ code: 'conflicting-selection', summary, next: 'Pass one or the other.' });
  }
  const paths = stacks.map(({ path }) => path);
  // A stack's own path is never read as a glob: it may hold brackets.
  const globs = patterns.filter((pattern) => pattern !== '' && !paths.includes(pattern));
  throwIfAny(globs.flatMap((pattern) => nestedRefusal(stacks, pattern, command)));
  const matchesGlob = globs.length > 0 ? (await import('picomatch')).default(globs) : () => false;
  const matched = stacks.filter(({ path }) => patterns.includes(path) || matchesGlob(path));
  if (matched.length > 0 || command === 'destroy' || command === 'list') return matched;
  throw noStacksMatch(stacks, patterns);
}

/** A nested stack may be named by its path, its construct id, its logical id or its `AWS::StackName`. */
function isNestedIn({ nestedStacks = {}, constructPaths = {}, stackName }: StackOutline, name: string): boolean {
  const children = Object.entries(constructPaths).filter(([, path]) => declaresNestedStack(path));
  return (
    Object.keys(nestedStacks).some((path) => path === name || path.endsWith(`/${name}`)) ||
    children.some(
      ([logicalId, path]) =>
        [logicalId, nestedStackPath(path), `${stackName}-${logicalId}`].includes(name) ||
        name.startsWith(`${stackName}-${logicalId}-`),
    )
  );
}

function nestedRefusal(stacks: Stacks, name: string, command: Selection['command']): Problem[] {
  return stacks
    .filter((stack) => isNestedIn(stack, name))
    .map(({ path }) => ({
      code: 'nested-stack',
      summary: `${name} is a nested stack, which changes only with its root stack ${path}`,
      next:
        command === 'destroy'
          ? `Take it out of the app and deploy ${path}, or destroy ${path}.`
          : `Name ${path} instead.`,
    }));
}

/** For a command that must not pass over patterns that selected nothing. */
export function noStacksMatch(stacks: Stacks, patterns: readonly string[]): CrowflyError {
  const hint = patterns.map((pattern) => hintFor(pattern, stacks)).find(Boolean) ?? '';
  return refusal(stacks, {
    code: 'no-stacks-match',
    summary: `No stacks match the name(s) ${patterns.join(', ')}`,
    next: `${hint}Name one of the app's stacks.`,
  });
}

/** A warning for each pattern that selects nothing, which is easy to miss beside one that does. */
export async function idlePatterns(stacks: Stacks, patterns: readonly string[]): Promise<string[]> {
  const warnings: string[] = [];
  for (const pattern of patterns) {
    if ((await matching(stacks, { command: 'list', patterns: [pattern] })).length > 0) continue;
    warnings.push(`No stack matches ${pattern}. ${hintFor(pattern, stacks)}`.trim());
  }
  return warnings;
}

function hintFor(pattern: string, stacks: Stacks): string {
  const paths = stacks.map(({ path }) => path);
  if (paths.some((path) => path.startsWith(`${pattern}/`))) return `Did you mean '${pattern}/*'? `;
  const meant = stacks.find(({ path, stackName }) => stackName === pattern || path.endsWith(`/${pattern}`));
  return didYouMean(meant?.path ?? pattern, paths);
}

function refusal(stacks: Stacks, problem: Problem): CrowflyError {
  const available = stacks.map(({ path }) => path).join(', ') || 'none';
  return new CrowflyError({ ...problem, detail: `Stacks in the app: ${available}` });
}
