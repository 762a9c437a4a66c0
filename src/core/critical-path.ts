import type { CriticalStep, StepTiming } from './timing.ts';

const queuedAt = ({ spans, startedAt }: StepTiming) => spans[0]?.from ?? startedAt;

/** Of two that end in the same millisecond, the later starter: it may have waited for the other. */
function lastToEnd(steps: readonly StepTiming[]): StepTiming | undefined {
  // A step that a failure cancelled ends a moment after it, and only because of it.
  const failed = steps.some(({ status }) => status === 'failed');
  return steps
    .filter(({ status }) => !failed || status !== 'cancelled')
    .reduce<StepTiming | undefined>((last, step) => (last && last.endedAt > step.endedAt ? last : step), undefined);
}

/** From the step that ended last, back through whatever let each one start. `steps` are in order of starting. */
export function criticalPath(steps: readonly StepTiming[]): CriticalStep[] {
  const byKey = new Map(steps.map((step) => [step.key, step]));
  function before(step: StepTiming): StepTiming | undefined {
    if (step.blockedBy) return byKey.get(step.blockedBy.step);
    // Cleanup and rollback begin when the phase before them is over.
    return lastToEnd(steps.slice(0, steps.indexOf(step)).filter(({ endedAt }) => endedAt <= queuedAt(step)));
  }
  const path: CriticalStep[] = [];
  for (let step = lastToEnd(steps); step; step = before(step)) {
    path.push({ step: step.key, from: step.startedAt, to: Math.min(step.endedAt, path.at(-1)?.from ?? Infinity) });
  }
  return path.reverse();
}
