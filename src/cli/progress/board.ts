import { durationText } from '../../core/duration.ts';
import type { Event, Phase } from '../../core/events.ts';
import { shortPath } from '../../core/plan-text.ts';
import { shortType } from '../../core/words.ts';
import { doingVerb, PHASES, stepLine, type StepEvent } from '../render/events.ts';
import { clipped, columns, indented } from '../render/layout.ts';
import { bold, cyan, dim, red, yellow, type Line, type Span } from '../render/line.ts';

interface Running {
  readonly last: StepEvent;
  readonly since: number;
  readonly note: string;
  readonly slow: boolean;
}

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
export const FRAME_MS = 80;

const TALLEST = 16;
const WIDEST_BAR = 24;
/** What the header needs apart from the bar. */
const HEADER_TEXT = 56;

function noteFor(event: StepEvent, previous = ''): string {
  if (event.status === 'waiting') return `waiting for ${event.waitingFor}`;
  if (event.status === 'accepted') return 'accepted, not yet ready';
  return event.status === 'slow' ? previous : '';
}

/** The end of a path tells more than its start. */
const tail = (text: string, width: number) => (text.length > width ? `…${text.slice(1 - width)}` : text);

/** As many lines as there is room for, the last one standing for the rest. */
function atMost(room: number, count: number, what: string, draw: (count: number) => Line[]): Line[] {
  if (count <= room) return draw(count);
  return room > 0 ? [...draw(room - 1), [dim(`  and ${count - room + 1} more ${what}`)]] : [];
}

/** Where a run stands, drawn as the block at the foot of the terminal. */
export class Board {
  readonly failures: Line[] = [];
  readonly #running = new Map<number, Running>();
  #phase: Phase | undefined;
  #total = 0;
  #ended = 0;

  constructor(private readonly startedAt: number) {}

  record(event: Event): void {
    if (event.event === 'step') this.#recordStep(event);
    if (event.event !== 'phase') return;
    this.#phase = event.phase;
    this.#total = event.steps ?? 0;
    this.#ended = 0;
  }

  /** Never wider or taller than the window. */
  draw(now: number, window: { readonly width: number; readonly height: number }): Line[] {
    if (!this.#phase) return [];
    // One row is the header's, and one the cursor's.
    const room = Math.min(TALLEST, window.height - 2);
    const failed = atMost(Math.ceil(room / 2), this.failures.length, 'failed', (n) => this.failures.slice(0, n));
    const running = atMost(room - failed.length, this.#running.size, 'in progress', (n) =>
      this.#runningLines(n, now, window.width),
    );
    const lines = [this.#header(this.#phase, now, window.width), ...failed, ...running];
    return lines.map((line) => clipped(line, window.width - 1));
  }

  #recordStep(event: StepEvent): void {
    const { key } = event.step;
    if (event.status === 'failed') this.failures.push(stepLine(event));
    if (['done', 'unneeded', 'failed', 'cancelled'].includes(event.status)) {
      this.#running.delete(key);
      if (event.status !== 'cancelled') this.#ended++;
      return;
    }
    const previous = this.#running.get(key);
    const slow = event.status === 'slow' || previous?.slow === true;
    const note = noteFor(event, previous?.note);
    this.#running.set(key, { last: event, since: event.time - event.elapsed, note, slow });
  }

  #header(phase: Phase, now: number, width: number): Line {
    const elapsed = now - this.startedAt;
    const spinner = SPINNER.charAt(Math.floor(elapsed / FRAME_MS) % SPINNER.length);
    const parts: Line[] = [[cyan(spinner), ' ', bold(PHASES[phase])]];
    if (this.#total > 0) {
      const ended = Math.min(this.#ended, this.#total);
      const length = Math.min(WIDEST_BAR, Math.max(8, width - HEADER_TEXT));
      const filled = Math.floor((length * ended) / this.#total);
      const colour = this.failures.length > 0 ? yellow : cyan;
      parts.push([colour('━'.repeat(filled)), dim('─'.repeat(length - filled))], [`${ended}/${this.#total}`]);
    }
    if (this.failures.length > 0) parts.push([red(`${this.failures.length} failed`)]);
    parts.push([dim(durationText(elapsed))]);
    return parts.flatMap((part, i) => (i === 0 ? part : ['  ', ...part]));
  }

  /** The oldest work is what the run is waiting for, so it comes first. */
  #runningLines(count: number, now: number, width: number): Line[] {
    const oldest = [...this.#running.values()].sort((a, b) => a.since - b.since).slice(0, count);
    const rows = oldest.map(({ last: { step }, since, note, slow }): Span[] => [
      tail(shortPath(step.path), Math.max(16, Math.floor(width / 3))),
      ...(width >= 100 ? [dim(shortType(step.type))] : []),
      (slow ? yellow : dim)(durationText(now - since).padStart(5)),
      note,
    ]);
    const aligned = columns(rows);
    return indented(oldest.map(({ last }, i) => [cyan(doingVerb(last.step)), ' ', ...(aligned[i] ?? [])]));
  }
}
