import type { ValueChange } from '../../core/plan.ts';
import { maskSealed } from '../../core/secret-text.ts';
import { Unknown, type Value } from '../../core/value.ts';
import { clipped, indented, widthOf } from './layout.ts';
import { cyan, dim, green, red, yellow, type Line } from './line.ts';

export interface ValueLayout {
  readonly width: number;
  readonly placeholder: (unknown: Unknown) => string;
}

/** Enough for any ARN. A longer string in a new resource is code or a document. */
const LONGEST_NEW_STRING = 200;

const narrowed = (layout: ValueLayout, by: number): ValueLayout => ({ ...layout, width: layout.width - by });
const isMultiline = (value: Value | undefined): value is string => typeof value === 'string' && value.includes('\n');
const joined = (items: Line[]): Line => items.flatMap((item, i) => (i === 0 ? item : [', ', ...item]));

function inline(value: Value, layout: ValueLayout): Line {
  if (value instanceof Unknown) {
    const text = layout.placeholder(value);
    return [cyan(/^\$\{[^}]*\}$/.test(text) ? text : JSON.stringify(text))];
  }
  if (Array.isArray(value)) return ['[', ...joined(value.map((item) => inline(item, layout))), ']'];
  if (typeof value === 'string') return [JSON.stringify(maskSealed(value))];
  if (typeof value !== 'object' || value === null) return [String(value)];
  const entries = Object.entries(value).map(([key, item]) => [`${key}: `, ...inline(item, layout)]);
  return entries.length > 0 ? ['{ ', ...joined(entries), ' }'] : ['{}'];
}

/** On the label's line if it fits there, else a line for each part. Strings are cut at `longest`. */
function labelled(label: Line, value: Value, layout: ValueLayout, longest = Infinity): Line[] {
  const text = inline(value, layout);
  if (typeof value !== 'object' || value === null || value instanceof Unknown) {
    return [[...label, ' ', ...clipped(text, longest)]];
  }
  const line = [...label, ' ', ...text];
  if (widthOf(line) <= layout.width || Object.keys(value).length === 0) return [line];
  const parts = Object.entries(value).flatMap(([key, item]) =>
    labelled([dim(Array.isArray(value) ? `[${key}]` : `${key}:`)], item, narrowed(layout, 2), longest),
  );
  return [label, ...indented(parts)];
}

export function propertyLines(properties: Readonly<Record<string, Value>>, layout: ValueLayout): Line[] {
  return Object.entries(properties).flatMap(([name, value]) =>
    labelled([dim(`${name}:`)], value, layout, LONGEST_NEW_STRING),
  );
}

/** From the first line that differs to the last. */
function editedLines(before: string, after: string): Line[] {
  const [old, now] = [maskSealed(before).split('\n'), maskSealed(after).split('\n')];
  const shortest = Math.min(old.length, now.length);
  let head = 0;
  while (head < shortest && old[head] === now[head]) head++;
  let tail = 0;
  while (head + tail < shortest && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  if (head === old.length && head === now.length) return [[dim('a secret in it changes')]];
  return [
    [dim(`from line ${head + 1}`)],
    ...old.slice(head, old.length - tail).map((line) => [red(`- ${line}`)]),
    ...now.slice(head, now.length - tail).map((line) => [green(`+ ${line}`)]),
  ];
}

/** Never cuts a value: the part cut could be the part that changes. */
export function changeLines({ path, before, after }: ValueChange, layout: ValueLayout): Line[] {
  if (before === undefined) {
    return after === undefined ? [[yellow('~ '), path]] : labelled([green('+ '), `${path}:`], after, layout);
  }
  if (after === undefined) return labelled([red('- '), `${path}:`], before, layout);
  const label = [yellow('~ '), `${path}:`];
  if (isMultiline(before) && isMultiline(after)) return [label, ...indented(editedLines(before, after), 4)];
  const pending = after instanceof Unknown ? dim(' (known after apply)') : '';
  const line = [...label, ' ', ...inline(before, layout), dim(' -> '), ...inline(after, layout), pending];
  if (widthOf(line) <= layout.width) return [line];
  const inner = narrowed(layout, 4);
  return [label, ...indented([...labelled([red('-')], before, inner), ...labelled([green('+')], after, inner)], 4)];
}
