import { systemClock } from '../../src/core/clock.ts';

/** Shortens the pauses between polls, which are paced for AWS. Leases and time limits keep their length. */
export const briskClock = {
  now: () => systemClock.now(),
  sleep: (ms, signal) => systemClock.sleep(ms <= 2000 ? ms / 10 : ms, signal),
};
