import { SECOND } from '../core/clock.ts';

export const clamp = (value: number, least: number, most: number) => Math.min(most, Math.max(least, value));

/**
 * How long to pause before looking again at something that usually takes `expected`. Looks are sparse while it is
 * unlikely to be done, and from then on so close that noticing late costs 2% of a short wait, and 0.5% of a long one.
 */
export function pollDelay(elapsed: number, expected: number): number {
  const close = Math.max(clamp(elapsed / 50, 100, 500), Math.min(elapsed / 200, 5 * SECOND));
  const untilLikely = expected / 2 - elapsed;
  return Math.max(close, Math.min(untilLikely, clamp(elapsed, SECOND, 15 * SECOND)));
}

/** Exponential, with jitter so that calls refused together do not return together. */
export function backoff(failures: number, most = 5 * SECOND): number {
  return Math.min(most, 100 * 2 ** failures) * (0.5 + Math.random() / 2);
}
