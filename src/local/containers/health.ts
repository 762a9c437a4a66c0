// Docker's own health checks are not used: its command line can give one only as text for a shell, which an image may lack.
import { SECOND } from '../../core/clock.ts';
import type { HealthCheck } from '../../core/local-task.ts';
import type { Runner } from './runner.ts';

/** Until the first pass it looks more often than ECS, so that nothing waits out an interval to start. */
const EAGER_INTERVAL = SECOND / 2;

interface Watched {
  readonly id: string;
  readonly check: HealthCheck;
  readonly signal: AbortSignal;
  readonly onHealthy: () => void;
}

async function passes({ docker }: Runner, { id, check, signal }: Watched): Promise<boolean> {
  const overdue = AbortSignal.timeout(check.timeout);
  try {
    const args = ['exec', id, ...check.command];
    return (await docker.run({ args, signal: AbortSignal.any([signal, overdue]) })).code === 0;
  } catch (error) {
    if (signal.aborted || !overdue.aborted) throw error;
    return false;
  }
}

/** Resolves when the container is unhealthy. */
export async function watchHealth(runner: Runner, watched: Watched): Promise<void> {
  const { clock } = runner;
  const { check, signal } = watched;
  const deadline = clock.now() + check.startPeriod + check.retries * check.interval;
  while (!(await passes(runner, watched))) {
    if (clock.now() >= deadline) return;
    await clock.sleep(EAGER_INTERVAL, signal);
  }
  watched.onHealthy();
  let failures = 0;
  while (failures < check.retries) {
    await clock.sleep(check.interval, signal);
    failures = (await passes(runner, watched)) ? 0 : failures + 1;
  }
}
