// ECS's scheduler for one service. It follows one course at a time: a rollout, a rollback or the draining.
import { randomUUID } from 'node:crypto';
import type { ServiceEvent } from '@aws-sdk/client-ecs';
import { SECOND } from '../../../../core/clock.ts';
import { messageOf } from '../../../../core/errors.ts';
import { type Background, elapse } from '../background.ts';
import { type Deployment, mark, newDeployment, type Revision, type Scheduled } from './deployment.ts';
import { HookFailure, Rollout } from './rollout.ts';
import { ServiceTasks } from './service-tasks.ts';

export const TAKES = { drain: 30 * SECOND, steady: 15 * SECOND };
const MOST_EVENTS = 100;

interface Course {
  readonly ending: AbortController;
  readonly signal: AbortSignal;
  /** The deployment whose count is kept, from the time that it may have tasks. */
  scaled?: Deployment;
  filling?: Promise<void>;
}

interface Failure {
  readonly by: 'circuit breaker' | 'lifecycle hook' | 'stop request';
  readonly reason: string;
  readonly rollBack: boolean;
}

export class Scheduler {
  /** The primary one comes first. */
  deployments: Deployment[] = [];
  /** Newest first, as are the events. */
  readonly rollouts: Rollout[] = [];
  readonly events: ServiceEvent[] = [];
  readonly tasks: ServiceTasks;
  #course: Course | undefined;
  #lastCompleted: Deployment | undefined;

  constructor(
    private readonly service: Scheduled,
    private readonly background: Background,
  ) {
    this.tasks = new ServiceTasks(service, background, (what) => this.#event(what));
  }

  start(revision: Revision, containers: Deployment['containers']): void {
    const deployment = newDeployment(this.service, revision, containers);
    const rollout = new Rollout(this.service, this.background, deployment, this.deployments);
    this.rollouts[0]?.finish('STOPPED', 'Service deployment was replaced by a newer one.');
    this.rollouts.unshift(rollout);
    this.deployments = [deployment, ...this.deployments];
    this.#follow(async (course) => {
      await rollout.beforeScaleUp(course.signal);
      rollout.enter('SCALE_UP');
      await this.#fill(course, deployment);
      await rollout.afterScaleUp(course.signal);
      rollout.enter('CLEAN_UP');
      await this.#complete(course, deployment);
      rollout.finish('SUCCESSFUL');
    });
  }

  /** After a change of the desired count, or the loss of a task. */
  rescale(): void {
    const course = this.#course;
    const deployment = course?.scaled;
    if (!deployment) return;
    this.tasks.trim(deployment);
    this.#supervise(course, async () => {
      await this.#fill(course, deployment);
      if (deployment.rolloutState === 'COMPLETED') this.#event('has reached a steady state.');
    });
  }

  /** Ends the rollout that is under way. */
  stop(rollBack: boolean): void {
    this.#fail({ by: 'stop request', reason: 'it was stopped by the user.', rollBack });
  }

  /** For a deleted service. Gives the time at which it is gone. */
  drain(): number {
    const { host } = this.background;
    const running = this.tasks.of(undefined, 'RUNNING');
    const takes = running.length > 0 ? TAKES.drain : TAKES.steady;
    this.rollouts[0]?.finish('STOPPED', 'The service was deleted.');
    this.#follow(async ({ signal }) => {
      await elapse(host, takes, signal);
      this.tasks.stop(running);
      this.deployments = [];
    });
    return host.timing.after(takes);
  }

  #abandon(): void {
    this.#course?.ending.abort();
    this.#course = undefined;
    this.tasks.stop(this.tasks.of(undefined, 'PENDING'));
  }

  #follow(steps: (course: Course) => Promise<void>): void {
    this.#abandon();
    const ending = new AbortController();
    const course = { ending, signal: AbortSignal.any([this.background.host.signal, ending.signal]) };
    this.#course = course;
    this.#supervise(course, () => steps(course));
  }

  #supervise({ signal }: Course, work: () => Promise<void>): void {
    work().catch((error: unknown) => {
      if (signal.aborted) return;
      if (error instanceof HookFailure) this.#fail({ by: 'lifecycle hook', reason: error.message, rollBack: true });
      else this.background.host.log(`The scheduler of ${this.service.name} failed: ${messageOf(error)}\n`);
    });
  }

  async #fill(course: Course, deployment: Deployment): Promise<void> {
    course.scaled = deployment;
    course.filling ??= this.tasks.fill(deployment, course.signal).then((isFull) => {
      course.filling = undefined;
      if (isFull) return;
      const rollBack = this.service.configuration()?.deploymentCircuitBreaker?.rollback === true;
      this.rollouts[0]?.tripBreaker();
      this.#fail({ by: 'circuit breaker', reason: 'tasks failed to start.', rollBack });
    });
    await course.filling;
    course.signal.throwIfAborted();
  }

  async #complete({ signal }: Course, deployment: Deployment): Promise<void> {
    await elapse(this.background.host, this.deployments.length > 1 ? TAKES.drain : TAKES.steady, signal);
    this.tasks.stop(this.tasks.of(undefined, 'RUNNING').filter(({ state }) => state.startedBy !== deployment.id));
    this.deployments = [deployment];
    this.#lastCompleted = deployment;
    mark(deployment, 'COMPLETED', `${deployment.id} completed.`);
    this.#event(`(deployment ${deployment.id}) deployment completed.`);
    this.#event('has reached a steady state.');
  }

  #fail({ by, reason, rollBack }: Failure): void {
    const [[rollout], [failed], target] = [this.rollouts, this.deployments, this.#lastCompleted];
    if (!rollout || !failed) return;
    this.#abandon();
    mark(failed, 'FAILED', `${by}: ${reason}`);
    this.#event(`(deployment ${failed.id}) deployment failed: ${reason}`);
    const cause = by === 'circuit breaker' ? `the circuit breaker threshold was exceeded: ${reason}` : reason;
    if (rollout.record.rollback) return rollout.finish('ROLLBACK_FAILED', `The rollback failed because ${cause}`);
    if (!rollBack) return rollout.finish('STOPPED', `Service deployment stopped because ${cause}`);
    if (!target) {
      return rollout.finish(
        'ROLLBACK_FAILED',
        `Service deployment failed because ${cause} No rollback candidate was found.`,
      );
    }
    const statusReason = `Service deployment rolled back because ${cause}`;
    const { serviceRevisionArn } = target.serviceRevision;
    const rollback = { reason: statusReason, startedAt: new Date(), serviceRevisionArn };
    rollout.note({ status: 'ROLLBACK_IN_PROGRESS', statusReason, rollback });
    this.deployments = [target, ...this.deployments.filter((other) => other !== target)];
    mark(target, 'IN_PROGRESS', `${by}: rolling back to deploymentId ${target.id}.`);
    this.#event(`rolling back to deployment ${target.id}.`);
    this.#follow(async (course) => {
      await this.#fill(course, target);
      await rollout.shiftBack(target, course.signal);
      await this.#complete(course, target);
      rollout.finish('ROLLBACK_SUCCESSFUL');
    });
  }

  #event(what: string): void {
    this.events.unshift({ id: randomUUID(), createdAt: new Date(), message: `(service ${this.service.name}) ${what}` });
    this.events.splice(MOST_EVENTS);
  }
}
