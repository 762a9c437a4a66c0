// One execution of one lifecycle hook.
import { randomUUID } from 'node:crypto';
import type * as ECS from '@aws-sdk/client-ecs';
import * as v from 'valibot';
import { MINUTE, SECOND, systemClock } from '../../../../core/clock.ts';
import { messageOf } from '../../../../core/errors.ts';
import { isObject } from '../../../../core/json.ts';
import type { Background } from '../background.ts';

/** Keeps a hook that polls from spinning when the sandbox takes no time. */
const SHORTEST_DELAY = 200;

const Answer = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    hookStatus: v.picklist(['SUCCEEDED', 'FAILED', 'IN_PROGRESS']),
    callBackDelay: v.nullish(v.number(), 30),
    hookDetails: v.nullish(v.record(v.string(), v.unknown())),
  }),
);

export interface HookEvent {
  readonly lifecycleStage: ECS.DeploymentLifecycleHookStage;
  readonly resourceArn: string;
  readonly executionDetails: object;
}

export class HookExecution {
  readonly detail: ECS.DeploymentLifecycleHookDetail;
  readonly #timeout: number;
  readonly #decided = new AbortController();

  constructor(
    private readonly background: Background,
    private readonly hook: ECS.DeploymentLifecycleHook,
  ) {
    const { targetType = 'AWS_LAMBDA', hookTargetArn, timeoutConfiguration } = hook;
    this.#timeout = (timeoutConfiguration?.timeoutInMinutes ?? 1440) * MINUTE;
    this.detail = {
      hookId: randomUUID(),
      targetType,
      targetArn: hookTargetArn,
      status: targetType === 'PAUSE' ? 'AWAITING_ACTION' : 'IN_PROGRESS',
      expiresAt: new Date(Date.now() + this.#realTimeout),
      timeoutAction: timeoutConfiguration?.action ?? 'ROLLBACK',
    };
  }

  /** A sandbox that takes no time must still leave time for real work. */
  get #realTimeout(): number {
    return this.#timeout * (this.background.host.timing.scale || 1);
  }

  /** Ends a pause. */
  decide(action: ECS.DeploymentLifecycleHookAction): void {
    this.detail.status = action === 'CONTINUE' ? 'SUCCEEDED' : 'FAILED';
    this.#decided.abort();
  }

  /** Gives the reason to roll back, if there is one. */
  async run(event: HookEvent, signal: AbortSignal): Promise<string | undefined> {
    const { detail } = this;
    let complaint = 'was told to roll back';
    try {
      await (detail.targetType === 'PAUSE' ? this.#pause(signal) : this.#poll(event, signal));
    } catch (error) {
      signal.throwIfAborted();
      detail.status = 'FAILED';
      complaint = messageOf(error);
    }
    const subject = `Lifecycle hook ${detail.targetArn ?? detail.hookId}`;
    if (detail.status === 'TIMED_OUT' && detail.timeoutAction === 'ROLLBACK') return `${subject} timed out.`;
    return detail.status === 'FAILED' ? `${subject} ${complaint}.` : undefined;
  }

  async #pause(signal: AbortSignal): Promise<void> {
    await systemClock.sleep(this.#realTimeout, AbortSignal.any([signal, this.#decided.signal])).then(
      () => (this.detail.status = 'TIMED_OUT'),
      () => signal.throwIfAborted(),
    );
  }

  async #poll(event: HookEvent, signal: AbortSignal): Promise<void> {
    const { timing } = this.background.host;
    let hookDetails = isObject(this.hook.hookDetails) ? (this.hook.hookDetails as object) : undefined;
    // The function's own time is never scaled, so it does not use up a scaled time-out.
    for (let left = this.#timeout; left > 0;) {
      const began = Date.now();
      const answer = await this.#invoke({ executionId: this.detail.hookId, ...event, hookDetails });
      signal.throwIfAborted();
      if (answer.hookStatus === 'FAILED') throw new Error('returned FAILED status');
      this.detail.status = answer.hookStatus;
      if (answer.hookStatus === 'SUCCEEDED') return;
      if (answer.hookDetails) hookDetails = { ...hookDetails, ...answer.hookDetails };
      left -= Date.now() - began;
      const delay = Math.min(answer.callBackDelay * SECOND, left);
      const pause = Math.max(delay * timing.scale, SHORTEST_DELAY);
      left -= timing.realistic ? Math.max(delay, pause) : pause;
      await systemClock.sleep(pause, signal);
    }
    this.detail.status = 'TIMED_OUT';
  }

  async #invoke(event: object) {
    const request = { FunctionName: this.hook.hookTargetArn, Payload: Buffer.from(JSON.stringify(event)) };
    const { Payload = [], FunctionError } = await this.background.caller
      .sandbox<{ Payload?: Uint8Array; FunctionError?: string }>('Invoke', request, 'lambda')
      .catch((error: unknown) => {
        throw new Error(`could not be invoked: ${messageOf(error)}`);
      });
    if (FunctionError) throw new Error('ended with an error');
    const answer = v.safeParse(Answer, Buffer.from(Payload).toString());
    if (!answer.success) throw new Error('did not return a valid hookStatus');
    return answer.output;
  }
}
