// Markdown for GitHub in which outside text stays text: it appears only in fenced code, or escaped in <code>.
import { type Line, shown } from './line.ts';

/** A fenced block, with Markdown of our own around it. */
export interface Section {
  readonly opening: readonly string[];
  readonly language: 'text' | 'diff';
  readonly lines: readonly Line[];
  readonly closing: readonly string[];
}

/** Once a section has to be cut, no one line may use up its room. */
const LONGEST_CUT_LINE = 500;

/** For use on a line that starts with an HTML tag. */
export const htmlCode = (text: string) =>
  `<code>${shown(text).replace(/[^\p{L}\p{N} /(),.-]/gu, (char) => `&#${char.codePointAt(0)};`)}</code>`;

export const collapsed = (summary: string, language: Section['language'], lines: readonly Line[]): Section => ({
  opening: [`<details><summary>${summary}</summary>`, ''],
  language,
  lines,
  closing: ['', '</details>'],
});

/** Line ends included. */
export const sizeOf = (lines: readonly string[]) => lines.reduce((size, line) => size + line.length + 1, 0);

const textsOf = ({ lines }: Section) => lines.map((line) => line.map(shown).join(''));

function fenceFor(texts: readonly string[]): string {
  const runs = texts.flatMap((text) => text.match(/`+/g) ?? []);
  return '`'.repeat(runs.reduce((longest, run) => Math.max(longest, run.length), 2) + 1);
}

function framed({ opening, language, closing }: Section, fence: string, texts: readonly string[]): string[] {
  return ['', ...opening, `${fence}${language}`, ...texts, fence, ...closing];
}

export function whole(section: Section): string[] {
  const texts = textsOf(section);
  return framed(section, fenceFor(texts), texts);
}

/** As much of the section as fits in `room` characters, which may be nothing. */
export function within(section: Section, room: number): string[] {
  const uncut = whole(section);
  if (sizeOf(uncut) <= room) return uncut;
  const texts = textsOf(section).map((text) =>
    text.length > LONGEST_CUT_LINE ? `${text.slice(0, LONGEST_CUT_LINE).toWellFormed()}… (cut)` : text,
  );
  const fence = fenceFor(texts);
  const rest = (count: number) => (count > 0 ? [`… and ${count} more lines`] : []);
  let left = room - sizeOf(framed(section, fence, rest(texts.length)));
  if (left < 0) return [];
  const overflow = texts.findIndex((text) => (left -= text.length + 1) < 0);
  const kept = overflow < 0 ? texts : texts.slice(0, overflow);
  return framed(section, fence, [...kept, ...rest(texts.length - kept.length)]);
}

/** Gives the sections equal shares of `room`. What a short one does not need goes to the longer ones. */
export function sharing(sections: readonly Section[], room: number): string[] {
  const parts = sections.map((section) => ({ section, lines: whole(section) }));
  let left = room;
  for (const [i, part] of parts.toSorted((a, b) => sizeOf(a.lines) - sizeOf(b.lines)).entries()) {
    part.lines = within(part.section, left / (parts.length - i));
    left -= sizeOf(part.lines);
  }
  return parts.flatMap(({ lines }) => lines);
}
