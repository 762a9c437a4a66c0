// No container runs in the sandbox. A word in an image's name or tag says how its task is to fail.
import type { ContainerDefinition, Task } from '@aws-sdk/client-ecs';

export type TaskFailure = Pick<Task, 'stopCode' | 'stoppedReason' | 'containers'>;

export function failureOf(containers: readonly ContainerDefinition[]): TaskFailure | undefined {
  const unpullable = containers.find(({ image }) => image?.includes('unpullable'));
  if (unpullable) {
    return {
      stopCode: 'TaskFailedToStart',
      stoppedReason: `CannotPullContainerError: failed to resolve ref ${unpullable.image}: not found`,
    };
  }
  const crashing = containers.find(({ image, essential = true }) => essential && image?.includes('crashing'));
  return (
    crashing && {
      stopCode: 'EssentialContainerExited',
      stoppedReason: 'Essential container in task exited',
      containers: containers.map(({ name, image }) => ({
        name,
        image,
        lastStatus: 'STOPPED',
        exitCode: name === crashing.name ? 1 : 0,
      })),
    }
  );
}
