// Draws docs/deploy.svg, the README's picture, from a deploy of an app to a sandbox of its own. Needs the built CLI.
import { execFileSync, spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

const [app = 'examples/serverless'] = process.argv.slice(2);
const DEPLOY = ['deploy', '--app', 'cdk.out', '--sandbox', '--yes'];
const [CELL_WIDTH, LINE_HEIGHT, MARGIN] = [7.85, 18, 16];
const COLOURS: Record<string, string> = { 31: '#ff7b72', 32: '#7ee787', 33: '#e3b341', 35: '#d2a8ff', 36: '#79c0ff' };
/** Each style is closed before the next is opened, so a run of text has one. */
const STYLES: Record<string, string> = { 1: ' font-weight="bold"', 2: ' fill="#9198a1"' };
const CSI = '\u001b[';

function capture(): string {
  const cache = mkdtempSync(join(tmpdir(), 'crowfly-picture-'));
  // One file for both streams keeps their order.
  const output = openSync(join(cache, 'output'), 'w');
  const env = { ...process.env, XDG_CACHE_HOME: cache, FORCE_COLOR: '1', NO_COLOR: undefined };
  const cli = resolve('dist/cli.js');
  try {
    execFileSync(process.execPath, [cli, 'sandbox', 'start'], { env });
    execFileSync(process.execPath, [cli, 'synth', '--sandbox'], { cwd: app, env });
    const { status } = spawnSync(process.execPath, [cli, ...DEPLOY], {
      cwd: app,
      env,
      stdio: ['ignore', output, output],
    });
    const text = readFileSync(join(cache, 'output'), 'utf8');
    if (status !== 0) throw new Error(`The deploy failed:\n${text}`);
    return text;
  } finally {
    closeSync(output);
    spawnSync(process.execPath, [cli, 'sandbox', 'stop'], { env });
    rmSync(cache, { recursive: true });
  }
}

/** The start and the end of the work, with a count of the lines left out. */
function excerpt(lines: readonly string[]): string[] {
  const [start, end] = ['Applying', 'Deployed'].map((word) => lines.findIndex((line) => line.includes(word)));
  if (!start || !end || start < 0 || end < start + 12) throw new Error('The output is not that of a first deploy.');
  const gap = (count: number) => `${CSI}2m  [${count} lines left out]`;
  const [from, to] = [start - 2, start + 7];
  return [gap(from), ...lines.slice(from, to), gap(end - 4 - to), ...lines.slice(end - 4)];
}

function spans(line: string): string {
  return `${CSI}0m${line}`
    .split(CSI)
    .map((run) => {
      const [, code = '', text = ''] = /^(\d+)m(.*)$/.exec(run) ?? [];
      const style = COLOURS[code] ? ` fill="${COLOURS[code]}"` : (STYLES[code] ?? '');
      return text && `<tspan${style}>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</tspan>`;
    })
    .join('');
}

execFileSync(process.execPath, ['scripts/install.mjs', app], { stdio: 'inherit' });
const lines = [`${CSI}1m$ crowfly ${DEPLOY.join(' ')}`, ...excerpt(capture().trimEnd().split('\n'))];
const width =
  Math.ceil(Math.max(...lines.map((line) => stripVTControlCharacters(line).length)) * CELL_WIDTH) + 2 * MARGIN;
const height = lines.length * LINE_HEIGHT + 2 * MARGIN;
const rows = lines.map(
  (line, row) =>
    `<text x="${MARGIN}" y="${MARGIN + 13 + row * LINE_HEIGHT}" xml:space="preserve">${spans(line)}</text>`,
);
writeFileSync(
  'docs/deploy.svg',
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
<g font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="13" fill="#e6edf3">
${rows.join('\n')}
</g>
</svg>
`,
);
