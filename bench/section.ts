export interface Settings {
  /** Undefined leaves it to each section. */
  readonly runs: number | undefined;
  /** The sandbox's share of AWS's time. */
  readonly timeScale: number;
  readonly examples: readonly string[];
  /** Removed at the end. */
  readonly scratch: string;
}

export interface Table {
  readonly title: string;
  /** Each figure is the median of this many. */
  readonly runs: number;
  readonly rows: readonly Readonly<Record<string, string | number>>[];
}

export type Section = (settings: Settings) => Promise<Table>;

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export const rounded = (value: number) => Number(value.toFixed(2));
export const seconds = (ms: number) => rounded(ms / 1000);

/** One after the other. */
export async function repeat<T>(times: number, run: (index: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < times) results.push(await run(results.length));
  return results;
}

export const note = (text: string) => void process.stderr.write(`${text}\n`);

export function markdown({ title, runs, rows }: Table): string {
  const [first = {}] = rows;
  const alignment = Object.values(first).map((cell) => (typeof cell === 'number' ? '--:' : '---'));
  const lines = [Object.keys(first), alignment, ...rows.map((row) => Object.values(row))];
  const basis = runs === 1 ? 'One run' : `Median of ${runs} runs`;
  return [`### ${title}`, '', ...lines.map((cells) => `| ${cells.join(' | ')} |`), '', `${basis}.`].join('\n');
}
