import { expect, test } from 'vitest';
import { parseHistory, withRun } from '../../src/state/history-format.ts';

test('large runs keep their failed steps, and push the oldest out', () => {
  const steps = Array.from({ length: 2000 }, (_, i) => ({
    action: 'create',
    path: `App/Queue${i}`,
    type: 'AWS::SQS::Queue',
    status: i === 1999 ? 'failed' : 'done',
    startedAt: i,
    endedAt: 2000,
  }));
  const run = { stack: 'App', operation: 'deploy', by: 'ci', startedAt: 0, endedAt: 1, result: 'failed', failures: [] };
  const text = ['run-a', 'run-b', 'run-c', 'run-d', 'run-e'].reduce(
    (soFar, id) => withRun(soFar, { ...run, id, steps, omittedSteps: 0 }),
    '',
  );

  const { runs } = parseHistory(text);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(128 * 1024);
  expect(runs.map(({ id }) => id)).toEqual(['run-c', 'run-d', 'run-e']);
  expect(runs[2].steps.length + runs[2].omittedSteps).toBe(2000);
  expect([runs[2].steps[0], runs[2].steps.at(-1)]).toEqual([steps[0], steps[1999]]);
});
