import { expect, test } from 'vitest';
import { Pacer } from '../../src/aws/pacer.ts';
import { fakeClock } from './clock.js';

function paced(limit) {
  const clock = fakeClock();
  const pacer = new Pacer({ pool: 'all', ...limit }, clock);
  const admittedAt = (priority, signal) => pacer.take(priority, signal).then(clock.elapsed);
  return {
    clock,
    pacer,
    admittedAt,
    all: (priorities) => clock.run(Promise.all(priorities.map((p) => admittedAt(p)))),
  };
}

test.for([
  ["a second's worth at once, then the rate", { perSecond: 2 }, [0, 0, 0, 0], [0, 0, 500, 1000]],
  ['a burst of its own', { perSecond: 10, burst: 3 }, [0, 0, 0, 0, 0], [0, 0, 0, 100, 200]],
  ['less than one a second', { perSecond: 0.5 }, [0, 0], [0, 2000]],
  ['the most urgent waiter first', { perSecond: 1 }, [0, 1, 9, 1], [0, 2000, 1000, 3000]],
])('admits %s', async ([, limit, priorities, times]) => {
  expect(await paced(limit).all(priorities)).toEqual(times);
});

test('a quiet spell saves up no more than the burst', async () => {
  const { clock, all } = paced({ perSecond: 2 });
  clock.jump(60_000);
  expect(await all([0, 0, 0])).toEqual([60_000, 60_000, 60_500]);
});

test('throttling slows it to a tenth at worst, and accepted calls bring the rate back', async () => {
  const { pacer, all } = paced({ perSecond: 10 });
  for (let i = 0; i < 100; i++) pacer.throttled();
  expect(await all([0])).toEqual([1000]);
  for (let i = 0; i < 100; i++) pacer.accepted();
  expect(await all([0])).toEqual([1100]);
});

test('a cancelled waiter gives up its turn', async () => {
  const { clock, admittedAt } = paced({ perSecond: 1 });
  const stop = new AbortController();
  const turns = Promise.allSettled([admittedAt(0), admittedAt(0, stop.signal), admittedAt(0)]);
  stop.abort('stopped');
  expect(await clock.run(turns)).toMatchObject([{ value: 0 }, { reason: 'stopped' }, { value: 1000 }]);
});
