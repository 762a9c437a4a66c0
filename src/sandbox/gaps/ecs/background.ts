// What ECS's work needs after the call that started it has been answered.
import { systemClock } from '../../../core/clock.ts';
import type { GapCall, Host } from '../gap.ts';

export interface Background {
  readonly host: Host;
  readonly caller: Pick<GapCall, 'endpoint' | 'region' | 'sandbox' | 'sandboxIn'>;
}

/** Lets `ms` of AWS's time pass. At scale 0 no timer is set, so the work is done before the next request is read. */
export async function elapse({ timing }: Host, ms: number, signal: AbortSignal): Promise<void> {
  await (ms * timing.scale > 0 ? systemClock.sleep(ms * timing.scale, signal) : undefined);
  signal.throwIfAborted();
}
