// ECS's scheduler for one service. Nothing runs in the background: `catchUp` takes the steps that have fallen due.
import { randomInt, randomUUID } from 'node:crypto';
import type {
  ContainerDefinition,
  CreateServiceRequest,
  DeploymentCircuitBreaker,
  DeploymentRolloutState,
  ServiceEvent,
  Task,
} from '@aws-sdk/client-ecs';
import { SECOND } from '../../../core/clock.ts';
import { hasPassed, type Timing } from '../../realism/timing.ts';
import { failureOf, type TaskFailure } from './task-fates.ts';

const TAKES = { start: 30 * SECOND, drain: 30 * SECOND, steady: 15 * SECOND };
const MOST_EVENTS = 100;
const REPLACED: TaskFailure = { stopCode: 'ServiceSchedulerInitiated', stoppedReason: 'Scaling activity initiated' };

/** The settings whose change starts a deployment. */
export const REVISED = [
  'taskDefinition',
  'networkConfiguration',
  'platformVersion',
  'loadBalancers',
  'serviceRegistries',
  'serviceConnectConfiguration',
  'volumeConfigurations',
  'vpcLatticeConfigurations',
] as const;

export type Revision = Pick<CreateServiceRequest, (typeof REVISED)[number]>;

export interface Deployment {
  readonly id: string;
  readonly revision: Revision;
  readonly containers: readonly ContainerDefinition[];
  readonly createdAt: Date;
  updatedAt: Date;
  rolloutState: DeploymentRolloutState;
  rolloutStateReason: string;
  failedTasks: number;
}

interface Scheduled {
  readonly name: string;
  readonly clusterArn: string;
  desiredCount(): number;
  breaker(): DeploymentCircuitBreaker | undefined;
}

const digits = (count: number) => Array.from({ length: count }, () => randomInt(10)).join('');

function thresholdOf(breaker: DeploymentCircuitBreaker | undefined, desiredCount: number): number {
  const { type = 'BOUNDED_PERCENT', value = 50 } = breaker?.thresholdConfiguration ?? {};
  const share = Math.ceil((desiredCount * value) / 100);
  if (type === 'COUNT') return value;
  return type === 'UNBOUNDED_PERCENT' ? share : Math.min(200, Math.max(3, share));
}

export class Deployments {
  /** The primary one comes first. */
  all: Deployment[] = [];
  readonly tasks: Task[] = [];
  /** Newest first. */
  readonly events: ServiceEvent[] = [];
  #next: { readonly at: number; step(at: number): void } | undefined;

  constructor(
    private readonly service: Scheduled,
    private readonly timing: Timing,
  ) {}

  catchUp(): void {
    while (this.#next && hasPassed(this.#next.at)) {
      const due = this.#next;
      this.#next = undefined;
      due.step(due.at);
    }
  }

  start(revision: Revision, containers: readonly ContainerDefinition[]): void {
    const id = `ecs-svc/${digits(19)}`;
    const now = new Date();
    const deployment: Deployment = {
      id,
      revision,
      containers,
      createdAt: now,
      updatedAt: now,
      rolloutState: 'IN_PROGRESS',
      rolloutStateReason: `ECS deployment ${id} in progress.`,
      failedTasks: 0,
    };
    this.#stop(this.tasksOf(undefined, 'PENDING'), now.getTime(), REPLACED);
    this.all.unshift(deployment);
    this.#scale(deployment, now.getTime());
  }

  /** After a change of the desired count. */
  rescale(): void {
    const [primary] = this.all;
    if (primary && primary.rolloutState !== 'FAILED') this.#scale(primary, Date.now());
  }

  /** For a deleted service. */
  drain(done: () => void): void {
    const running = this.tasksOf(undefined, 'RUNNING');
    this.#stop(this.tasksOf(undefined, 'PENDING'), Date.now(), REPLACED);
    this.#after(Date.now(), running.length > 0 ? TAKES.drain : TAKES.steady, (at) => {
      this.#stop(running, at, REPLACED);
      this.all = [];
      done();
    });
  }

  /** Without a deployment, those of the whole service. */
  tasksOf(deployment: Deployment | undefined, ...statuses: string[]): Task[] {
    return this.tasks.filter(
      ({ startedBy, lastStatus = '' }) => (!deployment || startedBy === deployment.id) && statuses.includes(lastStatus),
    );
  }

  #after(from: number, ms: number, step: (at: number) => void): void {
    this.#next = { at: from + ms * this.timing.scale, step };
  }

  #scale(deployment: Deployment, at: number): void {
    const desired = this.service.desiredCount();
    const tasks = this.tasksOf(deployment, 'RUNNING', 'PENDING');
    this.#stop(tasks.slice(desired), at, REPLACED);
    for (let count = tasks.length; count < desired; count++) this.#launch(deployment, at);
    const starting = this.tasksOf(deployment, 'PENDING').length > 0;
    this.#after(at, starting ? TAKES.start : 0, (then) => this.#started(deployment, then));
  }

  #launch({ id, revision, containers }: Deployment, at: number): void {
    const { clusterArn, name } = this.service;
    this.tasks.push({
      taskArn: `${clusterArn.replace(':cluster/', ':task/')}/${randomUUID().replaceAll('-', '')}`,
      clusterArn,
      taskDefinitionArn: revision.taskDefinition,
      group: `service:${name}`,
      startedBy: id,
      createdAt: new Date(at),
      desiredStatus: 'RUNNING',
      lastStatus: 'PENDING',
      containers: containers.map((container) => ({ name: container.name, image: container.image })),
    });
  }

  #started(deployment: Deployment, at: number): void {
    const pending = this.tasksOf(deployment, 'PENDING');
    const failure = pending.length > 0 ? failureOf(deployment.containers) : undefined;
    if (failure) {
      this.#stop(pending, at, failure);
      deployment.failedTasks += pending.length;
      return this.#retry(deployment, at);
    }
    for (const task of pending) Object.assign(task, { lastStatus: 'RUNNING', startedAt: new Date(at) });
    if (pending.length > 0) this.#event(at, `has started ${pending.length} tasks.`);
    this.#after(at, this.all.length > 1 ? TAKES.drain : TAKES.steady, (then) => this.#complete(deployment, then));
  }

  #retry(deployment: Deployment, at: number): void {
    const breaker = this.service.breaker();
    if (deployment.failedTasks < thresholdOf(breaker, this.service.desiredCount())) return this.#scale(deployment, at);
    // ECS would go on trying. More of the same would show nothing new, and at scale 0 would never end.
    if (!breaker?.enable || deployment.rolloutState !== 'IN_PROGRESS') {
      return this.#event(at, 'is unable to consistently start tasks successfully.');
    }
    this.#mark(deployment, at, 'FAILED', 'circuit breaker: tasks failed to start.');
    this.#event(at, `(deployment ${deployment.id}) deployment failed: tasks failed to start.`);
    const target = breaker.rollback && this.all.find(({ rolloutState }) => rolloutState === 'COMPLETED');
    if (!target) return;
    this.all = [target, ...this.all.filter((other) => other !== target)];
    this.#mark(target, at, 'IN_PROGRESS', `circuit breaker: rolling back to deploymentId ${target.id}.`);
    this.#event(at, `rolling back to deployment ${target.id}.`);
    this.#scale(target, at);
  }

  #complete(deployment: Deployment, at: number): void {
    const older = this.tasksOf(undefined, 'RUNNING').filter(({ startedBy }) => startedBy !== deployment.id);
    this.#stop(older, at, REPLACED);
    this.all = [deployment];
    if (deployment.rolloutState !== 'COMPLETED') {
      this.#mark(deployment, at, 'COMPLETED', `${deployment.id} completed.`);
      this.#event(at, `(deployment ${deployment.id}) deployment completed.`);
    }
    this.#event(at, 'has reached a steady state.');
  }

  #stop(tasks: readonly Task[], at: number, why: TaskFailure): void {
    const stopped = { desiredStatus: 'STOPPED', lastStatus: 'STOPPED', stoppedAt: new Date(at) };
    for (const task of tasks) Object.assign(task, stopped, why);
  }

  #mark(deployment: Deployment, at: number, state: DeploymentRolloutState, reason: string): void {
    deployment.rolloutState = state;
    deployment.rolloutStateReason = `ECS deployment ${reason}`;
    deployment.updatedAt = new Date(at);
  }

  #event(at: number, what: string): void {
    this.events.unshift({
      id: randomUUID(),
      createdAt: new Date(at),
      message: `(service ${this.service.name}) ${what}`,
    });
    this.events.splice(MOST_EVENTS);
  }
}
