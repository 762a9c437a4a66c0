import { stripVTControlCharacters as plain } from 'node:util';
import {
  continuesReport,
  type Crash,
  findCrash,
  isCaret,
  isNodeTrailer,
  isPythonFrame,
  isThrowSite,
  isTraceLine,
  readCrash,
} from './crash.ts';

const REMEMBERED_LINES = 200;

/** Passes one stream's ordinary lines on as they come, drops stack traces, and keeps back the report of a crash. */
export class TraceFilter {
  readonly #emit: (line: string) => void;
  /** Lines that may turn out to open a crash report. */
  #held: string[] = [];
  /** The report that is being printed. */
  #report?: { readonly throwSite: string; readonly lines: string[] };
  #crash?: Crash;
  #recent: string[] = [];
  #inPythonFrame = false;

  constructor(emit: (line: string) => void) {
    this.#emit = emit;
  }

  push(line: string): void {
    const text = plain(line);
    if (this.#report) {
      if (continuesReport(this.#report.lines, text)) {
        this.#report.lines.push(text);
        return;
      }
      this.#closeReport();
    }
    if (this.#held.length === 2) {
      this.#decide(line);
    } else if (this.#held.length === 1 || isThrowSite(text)) {
      this.#held.push(line);
    } else {
      this.#pass(line);
    }
  }

  /** The error that ended a failed command, if it printed one. */
  end(failed: boolean): Crash | undefined {
    for (const line of this.#held.splice(0)) this.#pass(line);
    this.#closeReport();
    const laterError = findCrash(this.#recent);
    if (failed && !laterError) return this.#crash;
    this.#releaseCrash();
    return failed ? laterError : undefined;
  }

  #decide(third: string): void {
    const [first = '', second = ''] = this.#held.splice(0);
    if (isCaret(plain(third))) {
      this.#releaseCrash();
      this.#recent = [];
      this.#report = { throwSite: plain(first), lines: [] };
      return;
    }
    this.#pass(first);
    this.push(second);
    this.push(third);
  }

  #closeReport(): void {
    if (this.#report) this.#crash = readCrash(this.#report.lines, this.#report.throwSite);
    this.#report = undefined;
  }

  /** A crash that the command survived was a child's: its message is ordinary output. */
  #releaseCrash(): void {
    for (const line of this.#crash?.message ?? []) this.#emit(line);
    this.#crash = undefined;
  }

  #pass(line: string): void {
    const text = plain(line);
    if (this.#recent.push(text) > REMEMBERED_LINES) this.#recent.shift();
    // Python follows each frame with its source, indented further.
    this.#inPythonFrame = isPythonFrame(text) || (this.#inPythonFrame && text.startsWith('    '));
    if (!this.#inPythonFrame && !isTraceLine(text) && !isNodeTrailer(text)) this.#emit(line);
  }
}
