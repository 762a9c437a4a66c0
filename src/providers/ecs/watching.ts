// Runs the logic of src/rollouts/ through the engine's connection.
import type { Aws } from '../../aws/aws.ts';
import { pollDelay } from '../../aws/delays.ts';
import { ecs } from '../../aws/services/ecs.ts';
import { SECOND } from '../../core/clock.ts';
import type { EcsPort } from '../../rollouts/ecs-port.ts';

export const ecsPort = (aws: Aws): EcsPort => ({
  send: (command) => aws.send(ecs, command),
  now: () => aws.clock.now(),
});

/** A look takes several calls that nothing else shares, so these pauses are longer than most. */
export const pauseBetweenLooks = (aws: Aws, stage: string, since: number) =>
  aws.pause(stage, Math.max(SECOND / 2, 4 * pollDelay(aws.clock.now() - since, 0)));
