// The barrier, as both the engine and the Lambda handler run it.
import { StopServiceDeploymentCommand } from '@aws-sdk/client-ecs';
import { SECOND } from '../core/clock.ts';
import { durationText } from '../core/duration.ts';
import { CrowflyError, messageOf } from '../core/errors.ts';
import type { BarrierProperties } from './contract.ts';
import type { EcsPort } from './ecs-port.ts';
import { rolloutFailure, RolloutReport } from './rollout-report.ts';
import { lookAtRollout, type Sighting, type Watch } from './rollout-watch.ts';

export interface BarrierWatch extends Watch {
  readonly timeout: number;
}

export function watchFor(properties: Partial<BarrierProperties>, since: number): BarrierWatch {
  const { Cluster: cluster, Service: service, TaskDefinition: taskDefinition, TimeoutSeconds } = properties;
  const timeout = Number(TimeoutSeconds) * SECOND;
  if (cluster && service && taskDefinition && timeout > 0) return { cluster, service, taskDefinition, since, timeout };
  throw new CrowflyError({
    code: 'invalid-property',
    summary: 'a rollout barrier needs Cluster, Service, TaskDefinition and a TimeoutSeconds above zero',
    next: 'make it with RolloutBarrier.of(service).',
  });
}

export class Barrier {
  readonly report: RolloutReport;

  constructor(
    private readonly ecs: EcsPort,
    private readonly watch: BarrierWatch,
    private readonly options = { stopsWhenOverdue: true },
  ) {
    this.report = new RolloutReport(ecs, watch);
  }

  get isOverdue(): boolean {
    return this.ecs.now() - this.watch.since >= this.watch.timeout;
  }

  /** One look, whose state is `done` or `rolling`. Throws if the deployment will never finish. */
  async look(): Promise<Sighting> {
    const sighting = await lookAtRollout(this.ecs, this.watch);
    if (sighting.state === 'done') return sighting;
    if (sighting.state !== 'rolling') throw rolloutFailure(await this.report.failure(sighting), this.watch);
    if (!this.isOverdue) return sighting;
    const late = `the service's deployment did not finish within ${durationText(this.watch.timeout)}`;
    const found = await this.report.failure(sighting, late);
    // Last, so that the service does not report the rollback before its cause is known.
    const summary = `${late}${await this.#stop()}`;
    const detail = found.summary === late ? found.detail : [found.summary, found.detail].join('\n');
    const next = "fix the cause or, if the deployment only needs longer, raise the barrier's timeout.";
    throw rolloutFailure({ code: 'timed-out', summary, detail, next }, this.watch);
  }

  /** Left alone, the deployment could still go live after the deploy has been reported as failed. */
  async #stop(): Promise<string> {
    const { pinned: serviceDeploymentArn } = this.watch;
    if (!serviceDeploymentArn || !this.options.stopsWhenOverdue) return '';
    try {
      await this.ecs.send(new StopServiceDeploymentCommand({ serviceDeploymentArn, stopType: 'ROLLBACK' }));
      return ', so ECS was told to roll it back';
    } catch (error) {
      return `, and could not be stopped (${messageOf(error)})`;
    }
  }
}
