import { setImmediate as nextTurn } from 'node:timers/promises';

/** A Clock whose time moves only inside `run`, and then straight to the next sleeper. */
export function fakeClock(start = 1_000_000_000) {
  let now = start;
  const sleepers = new Set();
  return {
    now: () => now,
    elapsed: () => now - start,
    /** Moves time without waking anyone, as when a laptop sleeps. */
    jump: (ms) => void (now += ms),
    sleep: (ms, signal) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        const sleeper = { at: now + Math.max(0, ms), resolve };
        sleepers.add(sleeper);
        signal?.addEventListener('abort', () => (sleepers.delete(sleeper), reject(signal.reason)), { once: true });
      }),
    async run(work) {
      const progress = { settled: false };
      void Promise.allSettled([work]).then(() => (progress.settled = true));
      for (await nextTurn(); !progress.settled; await nextTurn()) {
        const [first] = [...sleepers].sort((a, b) => a.at - b.at);
        if (!first) continue;
        sleepers.delete(first);
        now = Math.max(now, first.at);
        first.resolve();
      }
      return work;
    },
  };
}
