import type { Problem } from '../../core/errors.ts';
import { shortPath } from '../../core/plan-text.ts';
import { indented, paragraphs, textLines, wrapped } from './layout.ts';
import { bold, cyan, dim, red, type Line } from './line.ts';

/** Prose is hard to read on longer lines. */
const WIDEST_PROSE = 100;

const prose = (text: string, width: number) => wrapped(text, Math.min(width, WIDEST_PROSE));

export function nextLines(next: string | undefined, width: number): Line[] {
  const label = 'Next: ';
  const lines = next ? prose(next, width - label.length) : [];
  return lines.map((line, i) => [i === 0 ? cyan(label) : ' '.repeat(label.length), line]);
}

function block({ code, summary, at, detail, next }: Problem, width: number, state?: string): Line[] {
  const [headline = '', ...overflow] = textLines(summary);
  const body = [
    ...overflow,
    ...(at ? [`at ${shortPath(at)}`] : []),
    ...[detail, state].flatMap((text) => (text ? prose(text, width - 2) : [])),
  ];
  return [
    [red('Error: '), bold(headline), dim(` [${code}]`)],
    ...indented([...body.map((line) => (line ? [line] : [])), ...nextLines(next, width - 2)]),
  ];
}

/** `state` says where things stand, such as "Nothing was changed." */
export function problemLines(problems: readonly Problem[], width: number, state?: string): Line[] {
  const [only, ...others] = problems;
  if (only && others.length === 0) return block(only, width, state);
  return paragraphs(...problems.map((problem) => block(problem, width)), state ? [[state]] : []);
}
