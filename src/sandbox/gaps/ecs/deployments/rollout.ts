// A service deployment: the stages of one rollout, and the record that outlasts it.
import { randomBytes } from 'node:crypto';
import type * as ECS from '@aws-sdk/client-ecs';
import { MINUTE } from '../../../../core/clock.ts';
import { type Background, elapse } from '../background.ts';
import { arnIn, type Deployment, type Scheduled, thresholdOf } from './deployment.ts';
import { HookExecution } from './hooks.ts';
import type { ServiceTasks } from './service-tasks.ts';

export class HookFailure extends Error {}

const DEFAULT_BAKE_MINUTES = 15;

/** The new revision's share of production traffic after each step, and the minutes between steps. */
function shiftsOf({ strategy, canaryConfiguration, linearConfiguration }: ECS.DeploymentConfiguration) {
  const { canaryPercent = 5, canaryBakeTimeInMinutes = 10 } = canaryConfiguration ?? {};
  const { stepPercent = 10, stepBakeTimeInMinutes = 6 } = linearConfiguration ?? {};
  if (strategy === 'CANARY') return { shares: [canaryPercent, 100], minutes: canaryBakeTimeInMinutes };
  if (strategy !== 'LINEAR') return { shares: [100], minutes: 0 };
  const shares = Array.from({ length: Math.ceil(100 / stepPercent) }, (_, i) => Math.min(100, (i + 1) * stepPercent));
  return { shares, minutes: stepBakeTimeInMinutes };
}

export class Rollout {
  readonly arn: string;
  readonly hooks: HookExecution[] = [];
  readonly record: ECS.ServiceDeployment;
  readonly #configuration: ECS.DeploymentConfiguration;
  #breaker: ECS.ServiceDeploymentCircuitBreaker | undefined;

  constructor(
    private readonly service: Scheduled,
    private readonly background: Background,
    readonly target: Deployment,
    private readonly sources: readonly Deployment[],
  ) {
    const { createdAt, serviceRevision } = target;
    this.arn = `${arnIn(service, 'service-deployment')}/${randomBytes(16).toString('base64url').slice(0, 21)}`;
    this.#configuration = service.configuration() ?? {};
    this.record = {
      serviceDeploymentArn: this.arn,
      serviceArn: serviceRevision.serviceArn,
      clusterArn: service.clusterArn,
      deploymentConfiguration: this.#configuration,
      status: 'IN_PROGRESS',
      createdAt,
      startedAt: createdAt,
      updatedAt: createdAt,
    };
  }

  get #shiftsTraffic(): boolean {
    return (this.#configuration.strategy ?? 'ROLLING') !== 'ROLLING';
  }

  note(change: ECS.ServiceDeployment): void {
    Object.assign(this.record, change, { updatedAt: new Date() });
  }

  enter(lifecycleStage: ECS.ServiceDeploymentLifecycleStage): void {
    if (this.#shiftsTraffic || this.#configuration.lifecycleHooks?.length) this.note({ lifecycleStage });
  }

  finish(status: ECS.ServiceDeploymentStatus, statusReason = this.record.statusReason): void {
    if (this.record.finishedAt) return;
    const finishedAt = new Date();
    this.#breaker ??= this.#breakerAs('MONITORING_COMPLETE');
    this.note({ status, statusReason, finishedAt, lifecycleStage: undefined });
    if (status === 'STOPPED') this.note({ stoppedAt: finishedAt });
  }

  tripBreaker(): void {
    this.#breaker ??= this.#breakerAs('TRIGGERED');
  }

  async beforeScaleUp(signal: AbortSignal): Promise<void> {
    if (this.sources.length > 1) await this.#stage('RECONCILE_SERVICE', signal);
    await this.#stage('PRE_SCALE_UP', signal);
  }

  async afterScaleUp(signal: AbortSignal): Promise<void> {
    await this.#stage('POST_SCALE_UP', signal);
    if (!this.#shiftsTraffic) return;
    const { host } = this.background;
    const { shares, minutes } = shiftsOf(this.#configuration);
    await this.#stage('TEST_TRAFFIC_SHIFT', signal, { testTrafficWeights: this.#weights(100) });
    await this.#stage('POST_TEST_TRAFFIC_SHIFT', signal);
    for (const share of shares) {
      await this.#stage('PRE_PRODUCTION_TRAFFIC_SHIFT', signal);
      await this.#stage('PRODUCTION_TRAFFIC_SHIFT', signal, { productionTrafficWeights: this.#weights(share) });
      if (share < 100) await elapse(host, minutes * MINUTE, signal);
    }
    await this.#stage('POST_PRODUCTION_TRAFFIC_SHIFT', signal);
    this.enter('BAKE_TIME');
    await elapse(host, (this.#configuration.bakeTimeInMinutes ?? DEFAULT_BAKE_MINUTES) * MINUTE, signal);
  }

  async shiftBack(to: Deployment, signal: AbortSignal): Promise<void> {
    if (!this.#shiftsTraffic) return;
    const weights = this.#weights(0, to);
    await this.#stage('PRODUCTION_TRAFFIC_SHIFT', signal, { productionTrafficWeights: weights });
    await this.#stage('TEST_TRAFFIC_SHIFT', signal, { testTrafficWeights: weights });
  }

  show(tasks: ServiceTasks): ECS.ServiceDeployment {
    const summaryOf = (deployment: Deployment) => {
      const runningTaskCount = tasks.of(deployment, 'RUNNING').length;
      const pendingTaskCount = tasks.of(deployment, 'PENDING').length;
      const requestedTaskCount = runningTaskCount + pendingTaskCount;
      return {
        arn: deployment.serviceRevision.serviceRevisionArn,
        requestedTaskCount,
        runningTaskCount,
        pendingTaskCount,
      };
    };
    return {
      ...this.record,
      targetServiceRevision: summaryOf(this.target),
      sourceServiceRevisions: this.sources.map(summaryOf),
      lifecycleHookDetails: this.hooks.map(({ detail }) => detail),
      deploymentCircuitBreaker: this.#breaker ?? this.#breakerAs('MONITORING'),
    };
  }

  #breakerAs(status: ECS.ServiceDeploymentRollbackMonitorsStatus): ECS.ServiceDeploymentCircuitBreaker {
    const breaker = this.service.configuration()?.deploymentCircuitBreaker;
    if (!breaker?.enable) return { status: 'DISABLED', failureCount: 0, threshold: 0 };
    const threshold = thresholdOf(breaker, this.service.desiredCount());
    return { status, failureCount: this.target.failedTasks, threshold };
  }

  #weights(share: number, source = this.sources[0]): Record<string, number> {
    const rest = source && { [source.serviceRevision.serviceRevisionArn]: 100 - share };
    return { ...rest, [this.target.serviceRevision.serviceRevisionArn]: share };
  }

  async #stage(lifecycleStage: ECS.DeploymentLifecycleHookStage, signal: AbortSignal, weights = {}): Promise<void> {
    signal.throwIfAborted();
    // The record has no name for this stage.
    this.enter(lifecycleStage === 'PRE_PRODUCTION_TRAFFIC_SHIFT' ? 'PRODUCTION_TRAFFIC_SHIFT' : lifecycleStage);
    const { serviceArn, serviceRevisionArn: targetServiceRevisionArn } = this.target.serviceRevision;
    const executionDetails = {
      serviceArn,
      targetServiceRevisionArn,
      testTrafficWeights: {},
      productionTrafficWeights: {},
      ...weights,
    };
    const due = this.#configuration.lifecycleHooks?.filter((hook) => hook.lifecycleStages?.includes(lifecycleStage));
    const running = (due ?? []).map(async (hook) => {
      const execution = new HookExecution(this.background, hook);
      this.hooks.push(execution);
      const failure = await execution.run({ lifecycleStage, resourceArn: this.arn, executionDetails }, signal);
      if (failure) throw new HookFailure(`${lifecycleStage} lifecycle hook(s) failed. ${failure}`);
    });
    await Promise.all(running);
    signal.throwIfAborted();
  }
}
