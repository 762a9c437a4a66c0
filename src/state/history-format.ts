// A stack's history is one line of JSON for each run, oldest first.
import * as v from 'valibot';
import type { HistoryRun, HistoryStep } from '../core/history.ts';

const MOST_RUNS = 20;
const MOST_BYTES = 128 * 1024;
const MOST_BYTES_OF_STEPS = 40 * 1024;
const MOST_FAILURES = 10;

const TIMES = { startedAt: v.number(), endedAt: v.number() };
const TEXT = v.string();

const RUN = v.object({
  id: TEXT,
  stack: TEXT,
  operation: TEXT,
  by: TEXT,
  ...TIMES,
  result: v.picklist(['succeeded', 'failed', 'interrupted']),
  failures: v.array(v.object({ code: TEXT, at: TEXT, call: v.optional(TEXT), awsCode: v.optional(TEXT) })),
  steps: v.array(v.object({ action: TEXT, path: TEXT, type: TEXT, status: TEXT, ...TIMES })),
  omittedSteps: v.number(),
});

const linesOf = (text: string) => text.split('\n').filter(Boolean);

function runIn(line: string): HistoryRun | undefined {
  try {
    return v.parse(RUN, JSON.parse(line));
  } catch {
    return undefined;
  }
}

export function parseHistory(text: string): { runs: HistoryRun[]; unreadable: number } {
  const lines = linesOf(text);
  const runs = lines.flatMap((line) => runIn(line) ?? []);
  return { runs, unreadable: lines.length - runs.length };
}

/** As many of the first `items` as fit. */
function fitting<T>(items: readonly T[], bytes: number, textOf: (item: T) => string): T[] {
  let room = bytes;
  return items.filter((item) => (room -= Buffer.byteLength(textOf(item)) + 1) >= 0);
}

/** The steps that failed are kept first, and then the slowest. */
function bounded(run: HistoryRun): HistoryRun {
  const failed = ({ status }: HistoryStep) => Number(status === 'failed');
  const length = ({ startedAt, endedAt }: HistoryStep) => endedAt - startedAt;
  const ranked = run.steps.toSorted((a, b) => failed(b) - failed(a) || length(b) - length(a));
  const kept = new Set(fitting(ranked, MOST_BYTES_OF_STEPS, (step) => JSON.stringify(step)));
  return {
    ...run,
    failures: run.failures.slice(0, MOST_FAILURES),
    steps: run.steps.filter((step) => kept.has(step)),
    omittedSteps: run.omittedSteps + run.steps.length - kept.size,
  };
}

/** Adds the run, in place of any earlier account of it, and drops the oldest that no longer fit. */
export function withRun(text: string, run: HistoryRun): string {
  const others = linesOf(text).filter((line) => !line.includes(run.id));
  const newestFirst = [JSON.stringify(bounded(run)), ...others.toReversed()].slice(0, MOST_RUNS);
  return `${fitting(newestFirst, MOST_BYTES, String).reverse().join('\n')}\n`;
}
