// Keeps a service's tasks at the desired count.
import { EventEmitter, once } from 'node:events';
import { SECOND, systemClock } from '../../../../core/clock.ts';
import type { Background } from '../background.ts';
import { LiveTask, runsLocally, type StopCause } from '../tasks/live-task.ts';
import { type Deployment, type Scheduled, thresholdOf } from './deployment.ts';

const REPLACED: StopCause = { stopCode: 'ServiceSchedulerInitiated', stoppedReason: 'Scaling activity initiated' };
/** Tasks with local containers are processes, so few start together, and retries slow down. */
const LOCAL = { atOnce: 4, longestPause: 60 * SECOND };

export class ServiceTasks {
  readonly all: LiveTask[] = [];
  readonly #nudges = new EventEmitter();

  constructor(
    private readonly service: Scheduled,
    private readonly background: Background,
    private readonly event: (what: string) => void,
  ) {}

  /** Without a deployment, those of the whole service. Tasks that were told to stop are left out. */
  of(deployment: Deployment | undefined, ...statuses: ('PENDING' | 'RUNNING')[]): LiveTask[] {
    return this.all.filter(
      ({ state }) =>
        (!deployment || state.startedBy === deployment.id) &&
        state.desiredStatus === 'RUNNING' &&
        statuses.some((status) => status === state.lastStatus),
    );
  }

  stop(tasks: readonly LiveTask[]): void {
    for (const task of tasks) task.stop(REPLACED);
  }

  /** Stops the surplus, and makes a `fill` that has given up look again. */
  trim(deployment: Deployment): void {
    this.stop(this.of(deployment, 'RUNNING', 'PENDING').slice(this.service.desiredCount()));
    this.#nudges.emit('nudge');
  }

  /** True once the desired count is running, and false if the circuit breaker trips first. */
  async fill(deployment: Deployment, signal: AbortSignal): Promise<boolean> {
    const isLocal = deployment.containers.some((container) => runsLocally(container, true));
    this.trim(deployment);
    for (let pause = SECOND; ;) {
      signal.throwIfAborted();
      const missing = this.service.desiredCount() - this.of(deployment, 'RUNNING').length;
      if (missing <= 0) return true;
      const { started, failed } = await this.#launch(deployment, isLocal ? Math.min(missing, LOCAL.atOnce) : missing);
      signal.throwIfAborted();
      const breaker = this.service.configuration()?.deploymentCircuitBreaker;
      if (started > 0 && breaker?.resetOnHealthyTask !== false) deployment.failedTasks = 0;
      deployment.failedTasks += failed;
      if (failed === 0 || deployment.failedTasks < thresholdOf(breaker, this.service.desiredCount())) continue;
      if (breaker?.enable && deployment.rolloutState === 'IN_PROGRESS') return false;
      this.event('is unable to consistently start tasks successfully.');
      // ECS goes on trying. Only a real process can end differently next time.
      await (isLocal ? systemClock.sleep(pause, signal) : once(this.#nudges, 'nudge', { signal }));
      pause = Math.min(2 * pause, LOCAL.longestPause);
    }
  }

  async #launch({ id, revision, containers }: Deployment, count: number) {
    const { clusterArn, name } = this.service;
    const facts = { clusterArn, taskDefinitionArn: revision.taskDefinition, group: `service:${name}`, startedBy: id };
    const launch = { facts, containers, ofService: true };
    const tasks = Array.from({ length: count }, () => new LiveTask(this.background, launch));
    this.all.push(...tasks);
    await Promise.all(tasks.map((task) => task.settled()));
    const started = tasks.filter(({ state }) => state.lastStatus === 'RUNNING').length;
    if (started > 0) this.event(`has started ${started} tasks.`);
    const failures = ['TaskFailedToStart', 'EssentialContainerExited'];
    return { started, failed: tasks.filter(({ state }) => failures.includes(state.stopCode ?? '')).length };
  }
}
