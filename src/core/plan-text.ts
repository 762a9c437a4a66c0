// Wording that the plan and the permission tables share.
import { entryOf } from './collections.ts';
import type { StackPlan } from './plan.ts';
import type { Unknown } from './value.ts';

/** A construct path as its author thinks of it. Given its stack, the path is relative to that. */
export function shortPath(path: string, stack?: string): string {
  const relative = stack !== undefined && path.startsWith(`${stack}/`) ? path.slice(stack.length + 1) : path;
  return relative.replace(/\/Resource$/, '');
}

export type Placeholder = (unknown: Unknown) => string;

/** Writes an unknown value as `${Data/Orders.Arn}`, or as text with such gaps, with the paths that the plan shows. */
export function placeholdersIn({ stack, resources }: StackPlan): Placeholder {
  const paths = new Map(resources.map(({ logicalId, path }) => [logicalId, shortPath(path, stack)]));
  const named = (gap: string) => gap.replace(/(?<![\w.:/])\w+(?:\/\w+)*(?![\w:/])/g, (word) => paths.get(word) ?? word);
  const texts = new Map<string, string>();
  return ({ source }) =>
    entryOf(texts, source, () => (source.includes('${') ? source : `\${${source}}`).replace(/\$\{[^}]*\}/g, named));
}
