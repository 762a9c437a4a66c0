// One task, from launch to stop. A container that does not run locally is only acted out, and a word in its image's
// name or tag says how it is to fail.
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { Container, ContainerDefinition, ContainerDependency, Task } from '@aws-sdk/client-ecs';
import { SECOND } from '../../../../core/clock.ts';
import { messageOf } from '../../../../core/errors.ts';
import { type Background, elapse } from '../background.ts';
import { hasPurpose, runLocally } from './local-container.ts';

export type StopCause = Pick<Task, 'stopCode' | 'stoppedReason'>;

export interface Launch {
  readonly facts: Task & { clusterArn: string };
  readonly containers: readonly ContainerDefinition[];
  readonly ofService: boolean;
}

export const STARTING_TIME = 30 * SECOND;
const ESSENTIAL_EXITED: StopCause = {
  stopCode: 'EssentialContainerExited',
  stoppedReason: 'Essential container in task exited',
};

const isEssential = ({ essential = true }: ContainerDefinition) => essential;
const awaitsExit = ({ condition }: ContainerDependency) => condition === 'SUCCESS' || condition === 'COMPLETE';

/** A service's essential containers are its app, which never runs here. */
export const runsLocally = (container: ContainerDefinition, ofService: boolean) =>
  hasPurpose(container) && !(ofService && isEssential(container));

export class LiveTask {
  readonly id = randomUUID().replaceAll('-', '');
  readonly state: Task;
  readonly #containers: { readonly definition: ContainerDefinition; readonly state: Container }[];
  readonly #stopping = new AbortController();
  readonly #signal: AbortSignal;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #processes: Promise<unknown>[] = [];

  constructor(
    private readonly background: Background,
    private readonly launch: Launch,
  ) {
    const taskArn = `${launch.facts.clusterArn.replace(':cluster/', ':task/')}/${this.id}`;
    this.#signal = AbortSignal.any([background.host.signal, this.#stopping.signal]);
    this.#containers = launch.containers.map((definition) => ({
      definition,
      state: { taskArn, name: definition.name, image: definition.image, lastStatus: 'PENDING' },
    }));
    this.state = {
      ...launch.facts,
      taskArn,
      createdAt: new Date(),
      desiredStatus: 'RUNNING',
      lastStatus: 'PENDING',
      containers: this.#containers.map(({ state }) => state),
    };
    this.#start().catch((error: unknown) =>
      this.stop({ stopCode: 'TaskFailedToStart', stoppedReason: messageOf(error) }),
    );
  }

  /** Resolves when it is running or has stopped. */
  async settled(): Promise<void> {
    while (this.state.lastStatus === 'PENDING') await once(this.#changes, 'change');
  }

  stop(cause: StopCause): void {
    if (this.#stopping.signal.aborted) return;
    Object.assign(this.state, cause, { desiredStatus: 'STOPPED', stoppingAt: new Date() });
    this.#stopping.abort();
    if (this.#processes.length === 0) this.#stopped();
    else void Promise.allSettled(this.#processes).then(() => this.#stopped());
  }

  #stopped(): void {
    for (const { state } of this.#containers) {
      if (state.lastStatus === 'RUNNING') state.exitCode ??= 0;
      state.lastStatus = 'STOPPED';
    }
    this.#set(this.state, { lastStatus: 'STOPPED', stoppedAt: new Date() });
  }

  #set<T extends object>(state: T, change: T): void {
    Object.assign(state, change);
    this.#changes.emit('change');
  }

  async #start(): Promise<void> {
    await elapse(this.background.host, STARTING_TIME, this.#signal);
    const unpullable = this.launch.containers.find(({ image }) => image?.includes('unpullable'));
    if (unpullable) throw new Error(`CannotPullContainerError: failed to resolve ref ${unpullable.image}: not found`);
    await Promise.all(this.#containers.map(({ definition, state }) => this.#run(definition, state)));
  }

  async #run(definition: ContainerDefinition, state: Container): Promise<void> {
    await Promise.all((definition.dependsOn ?? []).map((dependency) => this.#await(dependency)));
    this.#signal.throwIfAborted();
    if (runsLocally(definition, this.launch.ofService)) await this.#runProcess(definition, state);
    else if (definition.image?.includes('crashing')) this.#set(state, { lastStatus: 'STOPPED', exitCode: 1 });
    else if (this.#isInit(definition)) this.#set(state, { lastStatus: 'STOPPED', exitCode: 0 });
    else this.#set(state, { lastStatus: 'RUNNING' });
    if (state.lastStatus === 'STOPPED' && isEssential(definition)) this.stop(ESSENTIAL_EXITED);
    else this.#noteRunning();
  }

  async #runProcess(definition: ContainerDefinition, state: Container): Promise<void> {
    const onStart = () => {
      this.#set(state, { lastStatus: 'RUNNING' });
      this.#noteRunning();
    };
    const running = runLocally(this.background, definition, { taskId: this.id, signal: this.#signal, onStart }).then(
      (exitCode) => this.#set(state, { lastStatus: 'STOPPED', exitCode }),
      (error: unknown) => {
        if (!this.#signal.aborted) state.reason = messageOf(error);
        throw error;
      },
    );
    this.#processes.push(running);
    this.background.host.onEnd(() => running.catch(() => {}));
    await running;
  }

  #isInit(definition: ContainerDefinition): boolean {
    const dependencies = this.launch.containers.flatMap(({ dependsOn = [] }) => dependsOn);
    return dependencies.some((dependency) => dependency.containerName === definition.name && awaitsExit(dependency));
  }

  #noteRunning(): void {
    const isUp = this.#containers.every(({ definition, state }) =>
      isEssential(definition) ? state.lastStatus === 'RUNNING' : state.lastStatus !== 'PENDING',
    );
    if (isUp && this.state.lastStatus === 'PENDING' && !this.#signal.aborted) {
      this.#set(this.state, { lastStatus: 'RUNNING', startedAt: new Date() });
    }
  }

  async #await(dependency: ContainerDependency): Promise<void> {
    const { containerName: name, condition } = dependency;
    const awaited = this.#containers.find(({ definition }) => definition.name === name);
    if (!awaited) throw new Error(`Task failed to start: it has no container ${name} to depend on`);
    const { definition, state } = awaited;
    const reach = async (isThere: () => boolean, signal: AbortSignal) => {
      while (!isThere()) await once(this.#changes, 'change', { signal });
    };
    await reach(() => state.lastStatus !== 'PENDING', this.#signal);
    if (!awaitsExit(dependency)) return;
    const { startTimeout } = definition;
    const limits = startTimeout ? [AbortSignal.timeout(startTimeout * SECOND)] : [];
    await reach(() => state.lastStatus === 'STOPPED', AbortSignal.any([this.#signal, ...limits])).catch(
      (error: unknown) => {
        if (!limits[0]?.aborted) throw error;
        throw new Error(`Task failed to start: container ${name} did not end within ${startTimeout} s`);
      },
    );
    if (condition === 'SUCCESS' && state.exitCode !== 0) throw new Error('Task failed to start');
  }
}
