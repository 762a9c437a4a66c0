import type { ValueChange } from '../../core/plan.ts';
import { maskSealed } from '../../core/secret-text.ts';
import { Unknown, type Value } from '../../core/value.ts';
import { clipped, indented, widthOf } from './layout.ts';
import { cyan, dim, green, red, yellow, type Line, type Span } from './line.ts';

export interface ValueLayout {
  readonly width: number;
  readonly placeholder: (unknown: Unknown) => string;
}

/** Enough for any ARN. A longer string in a new resource is code or a document. */
const LONGEST_NEW_STRING = 200;

const narrowed = (layout: ValueLayout, by: number): ValueLayout => ({
  width: layout.width - by,
  placeholder: layout.placeholder,
});
const isMultiline = (value: Value | undefined): value is string => typeof value === 'string' && value.includes('\n');

/** Gives `take` the spans of the value on one line, for as long as it asks for more. Says whether it got them all. */
function spell(value: Value, layout: ValueLayout, take: (span: Span) => boolean): boolean {
  if (value instanceof Unknown) {
    const text = layout.placeholder(value);
    return take(cyan(/^\$\{[^}]*\}$/.test(text) ? text : JSON.stringify(text)));
  }
  if (typeof value === 'string') return take(JSON.stringify(maskSealed(value)));
  if (typeof value !== 'object' || value === null) return take(String(value));
  if (Array.isArray(value)) {
    return take('[') && value.every((item, i) => (i === 0 || take(', ')) && spell(item, layout, take)) && take(']');
  }
  const entries = Object.entries(value);
  if (entries.length === 0) return take('{}');
  return (
    entries.every(([key, item], i) => take(`${i === 0 ? '{' : ','} ${key}: `) && spell(item, layout, take)) &&
    take(' }')
  );
}

function inline(value: Value, layout: ValueLayout): Line {
  const spans: Span[] = [];
  spell(value, layout, (span) => spans.push(span) > 0);
  return spans;
}

/** On the label's line if it fits there, else a line for each part. Strings are cut at `longest`. */
function labelled(label: Line, value: Value, layout: ValueLayout, longest = Infinity): Line[] {
  if (typeof value !== 'object' || value === null || value instanceof Unknown || Object.keys(value).length === 0) {
    return [label.concat(' ', clipped(inline(value, layout), longest))];
  }
  const line = label.concat(' ');
  let room = layout.width - widthOf(line);
  const fits = spell(value, layout, (span) => {
    line.push(span);
    return (room -= widthOf([span])) >= 0;
  });
  if (fits) return [line];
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
