// Keeps a service's replicas running, and runs its hook migration once, where ECS's deployment would.
import { MINUTE, SECOND } from '../../core/clock.ts';
import { Cancelled, CrowflyError } from '../../core/errors.ts';
import type { HookMigration, Service, Task } from '../../core/local-task.ts';
import { onFreePorts } from './network.ts';
import { runTask } from './run-task.ts';
import type { Runner } from './runner.ts';

const FIRST_DELAY = SECOND;
const LONGEST_DELAY = 30 * SECOND;
/** After a run this long, the delay starts again from the first. */
const STEADY = MINUTE;

async function migrate(runner: Runner, { task, timeout }: HookMigration, signal: AbortSignal): Promise<void> {
  const failure = (summary: string) =>
    new CrowflyError({ code: 'migration-failed', summary, at: task.path, next: 'see its log, and start again.' });
  const overdue = new AbortController();
  const limited = AbortSignal.any([signal, overdue.signal]);
  if (timeout !== undefined) {
    runner.clock.sleep(timeout, limited).then(
      () => overdue.abort(failure(`the migration did not finish within ${timeout / SECOND} s`)),
      () => {},
    );
  }
  const end = await runTask(runner, task, { label: 'migration', signal: limited }).finally(() => overdue.abort());
  if (end.exitCode !== 0) throw failure(`the migration failed: ${end.container} ${end.reason}`);
}

async function keepRunning(runner: Runner, task: Task, label: string, signal: AbortSignal, onReady: () => void) {
  const { clock, emit } = runner;
  for (let delay = FIRST_DELAY; ; delay = Math.min(2 * delay, LONGEST_DELAY)) {
    const startedAt = clock.now();
    const { container, reason } = await runTask(runner, task, { label, signal, onReady, stopsIfUnhealthy: true });
    signal.throwIfAborted();
    if (clock.now() - startedAt >= STEADY) delay = FIRST_DELAY;
    const message = `${label} stopped: ${container} ${reason}. It starts again in ${delay / SECOND} s.`;
    emit({ event: 'notice', level: 'warning', message });
    await clock.sleep(delay, signal);
  }
}

/** Runs until `signal` or a failure, and rejects with that once every task is gone. */
export async function runService(runner: Runner, service: Service, signal: AbortSignal): Promise<never> {
  const { task, replicas, migration } = service;
  if (migration?.when === 'before') await migrate(runner, migration, signal);
  const failed = new AbortController();
  const running = AbortSignal.any([signal, failed.signal]);
  const work: Promise<unknown>[] = [];
  const begin = (part: Promise<unknown>) => work.push(part.catch((error) => failed.abort(error)));
  const finishStart = async () => {
    if (migration?.when === 'after') await migrate(runner, migration, running);
    runner.emit({ event: 'notice', level: 'info', message: 'The service is running. Ctrl-C stops it.' });
  };
  const unready = new Set(Array.from({ length: replicas }, (_, index) => index + 1));
  for (const number of unready) {
    const onReady = () => {
      if (unready.delete(number) && unready.size === 0) begin(finishStart());
    };
    // Node warns of a leak if one signal has many listeners.
    const own = AbortSignal.any([running]);
    begin(keepRunning(runner, number === 1 ? task : onFreePorts(task), `task-${number}`, own, onReady));
  }
  // The migration joins the list while this waits.
  for (const part of work) await part;
  throw running.reason ?? new Cancelled('the service has no replicas');
}
