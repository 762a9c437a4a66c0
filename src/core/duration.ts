import { HOUR, MINUTE, SECOND } from './clock.ts';

export function durationText(ms: number): string {
  const whole = (unit: number, within = Infinity) => String(Math.floor((ms % within) / unit));
  if (ms < MINUTE) return `${(Math.floor(Math.max(0, ms) / 100) / 10).toFixed(1)}s`;
  if (ms < HOUR) return `${whole(MINUTE)}m${whole(SECOND, MINUTE).padStart(2, '0')}s`;
  return `${whole(HOUR)}h${whole(MINUTE, HOUR).padStart(2, '0')}m`;
}

const UNITS = [
  ['d|days?', 24 * HOUR],
  ['h|hrs?|hours?', HOUR],
  ['m|mins?|minutes?', MINUTE],
  ['s|secs?|seconds?', SECOND],
  ['ms|millis|milliseconds?', 1],
] as const;
const DURATION = new RegExp(`^${UNITS.map(([names]) => `(?:(\\d{1,9}) ?(?:${names}) ?)?`).join('')}$`);

/** Milliseconds, from text such as `1h30m` or `45 minutes`. */
export function parseDuration(text: string): number | undefined {
  const amounts = text.trim() ? DURATION.exec(text.trim()) : undefined;
  return amounts ? UNITS.reduce((total, [, unit], i) => total + unit * Number(amounts[i + 1] ?? 0), 0) : undefined;
}
