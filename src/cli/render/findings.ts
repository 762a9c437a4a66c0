import type { Finding } from '../../actions/doctor-types.ts';
import { columns, paragraphs, textLines } from './layout.ts';
import { dim, green, type Line, red, type Span, yellow } from './line.ts';

const STYLES = { ok: green, warning: yellow, problem: red, skipped: dim };

function rowsOf({ check, status, summary, detail, next }: Finding): Span[][] {
  const notes = [...(detail ? textLines(detail) : []), ...(next ? [`Next: ${next}`] : [])];
  return [[STYLES[status](status), check.replace('-', ' '), summary], ...notes.map((note) => ['', '', note])];
}

export const findingLines = (findings: readonly Finding[], ready: boolean): Line[] =>
  paragraphs(columns(findings.flatMap(rowsOf)), [
    [ready ? 'Nothing here would stop a deploy.' : 'A deploy would fail until each problem is mended.'],
  ]);
