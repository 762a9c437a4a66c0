// Reads what Node, aws-cdk-lib, Python and Java print about an uncaught error. Lines must be free of colour codes.
import { fileURLToPath } from 'node:url';

export interface Crash {
  readonly message: readonly string[];
  readonly constructPath?: string;
  /** The innermost place in the user's own code. */
  readonly source?: { readonly file: string; readonly line: number };
}

const CALL = /^\s+at (?:.* \()?(?:async )?(.*(?:[/\\]|node:|\.[a-z]+).*?):(\d+)(?::\d+)?\)?(?: \{|[\],])?$/;
const CALL_WITHOUT_PLACE =
  /^\s+at .*(?:<anonymous>|\(index \d+\)|\([nN]ative.*\)|\(Unknown Source\))\)?(?: \{|[\],])?$/;
const SKIPPED_CALLS = /^\s+(?:\.\.\..+\.\.\.|\.\.\. \d+ more|\(no user code in .*\))\]?$/;
const PYTHON_CALL = /^\s+File "(.+)", line (\d+)/;

/** The first of the three lines with which Node opens a crash: a place, that line's source, a caret. */
const THROW_SITE = /^((?:\/|file:\/\/|node:|[A-Za-z]:\\|\[eval\]).*?):(\d+)$/;

const CONSTRUCT_TREE = 'Relates to construct:';
const LIBRARY_FILE = /^node:|^\[eval\]|[/\\](?:node_modules|site-packages|dist-packages|jsii-kernel-[^/\\]*)[/\\]/;
const ERROR_HEADING = /^\[?(?:«.+?» |[\w.]*(?:Error|Exception)(?: \[\w+\])?: |Exception in thread )/;

export const isThrowSite = (line: string) => THROW_SITE.test(line);
export const isCaret = (line: string) => /^\s*\^+\s*$|^\s+$/.test(line);
export const isNodeTrailer = (line: string) => /^Node\.js v\d+\.\d+\.\d+/.test(line);
export const isPythonFrame = (line: string) => PYTHON_CALL.test(line);

export function isTraceLine(line: string): boolean {
  if (line === 'Traceback (most recent call last):' || line.startsWith('(Use `node --trace-')) return true;
  return [CALL, CALL_WITHOUT_PLACE, SKIPPED_CALLS, PYTHON_CALL].some((pattern) => pattern.test(line));
}

/** A message may hold anything, but once the trace has begun, a report goes on only in indented lines. */
export function continuesReport(report: readonly string[], line: string): boolean {
  if (isNodeTrailer(line)) return false;
  return /^(?:\s|[}\]]*$)/.test(line) || line === CONSTRUCT_TREE || !report.some(isTraceLine);
}

/** `lines` start with the error's message. */
export function readCrash(lines: readonly string[], throwSite = ''): Crash {
  const firstTraceLine = lines.findIndex(isTraceLine);
  const message = (firstTraceLine < 0 ? lines : lines.slice(0, firstTraceLine))
    .join('\n')
    .trim()
    .replace(/^\[?(?:«.+?» |Error: )/, '')
    .split('\n');
  const causes = lines.flatMap((line) => /^\s*(?:\[cause\]|Caused by): (.*)/.exec(line)?.[1] ?? []);
  return {
    message: [...message, ...causes.map((cause) => `Caused by ${cause}`)],
    constructPath: constructPathIn(lines),
    source: ownCodeAmong([...lines.map((line) => CALL.exec(line)), THROW_SITE.exec(throwSite)]),
  };
}

/** The last error in ordinary output, as an app prints it that catches its own errors, or one in another language. */
export function findCrash(lines: readonly string[]): Crash | undefined {
  const heading = lines.findLastIndex((line) => ERROR_HEADING.test(line));
  if (heading < 0 || !lines.some(isTraceLine)) return undefined;
  const crash = readCrash(lines.slice(heading));
  // Python prints the calls first, outermost at the top.
  const pythonCalls = lines.slice(0, heading).map((line) => PYTHON_CALL.exec(line));
  return { ...crash, source: crash.source ?? ownCodeAmong(pythonCalls.toReversed()) };
}

function ownCodeAmong(places: readonly (RegExpExecArray | null)[]): Crash['source'] {
  const [, file, line] = places.find((place) => place && !LIBRARY_FILE.test(place[1] ?? '')) ?? [];
  if (file === undefined) return undefined;
  return { file: file.startsWith('file:///') ? fileURLToPath(file) : file, line: Number(line) };
}

/** aws-cdk-lib draws the way from the app down to the construct as a tree with one branch. */
function constructPathIn(lines: readonly string[]): string | undefined {
  const tree = lines.indexOf(CONSTRUCT_TREE);
  if (tree < 0) return undefined;
  const ids = lines.slice(tree).flatMap((line) => /└─ (.*?)(?: \([^()]*\))?(?: \{|\])*$/.exec(line)?.[1] ?? []);
  return ids.join('/') || undefined;
}
