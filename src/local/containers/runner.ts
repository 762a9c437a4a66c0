import type { Clock } from '../../core/clock.ts';
import type { Emit } from '../../core/events.ts';
import type { Docker } from '../docker.ts';

export interface Runner {
  readonly docker: Docker;
  readonly clock: Clock;
  readonly emit: Emit;
  /** Containers use this machine's network in place of one for each task. */
  readonly hostNetwork: boolean;
}
