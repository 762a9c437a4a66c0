import { expect, test } from 'vitest';
import { Board } from '../../src/cli/progress/board.ts';
import { widthOf } from '../../src/cli/render/layout.ts';
import { step, text } from './samples.js';

const problem = { code: 'denied', summary: 'access was denied' };

function boardAfter(...events) {
  const board = new Board(0);
  for (const event of [{ event: 'phase', phase: 'applying', steps: 4, time: 0 }, ...events]) board.record(event);
  return board;
}

test('pins failures, and says what running work waits for', () => {
  const board = boardAfter(
    step(1, 'started'),
    step(1, 'done'),
    step(2, 'failed', { problem }),
    step(3, 'waiting', { waitingFor: 'its role', elapsed: 500 }),
    step(3, 'slow', { elapsed: 500 }),
    step(4, 'cancelled'),
  );
  expect(text(board.draw(4000, { width: 80, height: 24 }))).toBe(
    `⠋ Applying  ━━━━━━━━━━━━────────────  2/4  1 failed  4.0s
  failed     Shop/Queue2  SQS::Queue  could not create: access was denied
  creating   Shop/Queue3   3.5s  waiting for its role
`,
  );
});

test('a new phase counts from zero', () => {
  const board = boardAfter(step(1, 'done'), { event: 'phase', phase: 'rolling-back', steps: 1, time: 0 });
  expect(text(board.draw(0, { width: 80, height: 24 }))).toMatch(/Rolling back +─+ +0\/1/);
});

test.each([
  [20, 3],
  [40, 8],
  [200, 60],
])('fits a window of %i by %i', (width, height) => {
  const many = Array.from({ length: 60 }, (_, key) =>
    key % 2 ? step(key, 'failed', { problem }) : step(key, 'waiting', { waitingFor: '日本語'.repeat(50) }),
  );
  const lines = boardAfter(...many).draw(2000, { width, height });
  expect(lines.length).toBeLessThan(height);
  expect(Math.max(...lines.map(widthOf))).toBeLessThan(width);
  expect(text(lines)).toMatch(/and \d+ more/);
});
