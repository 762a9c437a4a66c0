// Fits tasks to this machine's network: which ports they get, and how they reach an endpoint on loopback.
import { CrowflyError } from '../../core/errors.ts';
import type { Container, Task } from '../../core/local-task.ts';
import { hasLoopbackEndpoint, viaHostName } from '../loopback.ts';

const changed = (task: Task, change: (container: Container) => Partial<Container>): Task => ({
  ...task,
  containers: task.containers.map((container) => ({ ...container, ...change(container) })),
});

/** A port of this machine can go to one replica only. */
export const onFreePorts = (task: Task) =>
  changed(task, ({ ports }) => ({ ports: ports.map((port) => ({ ...port, host: undefined })) }));

/** `chosen` gives a port of this machine for a container's port. */
export function onChosenPorts(task: Task, chosen: Readonly<Record<number, number>>): Task {
  const mapped = task.containers.flatMap(({ ports }) => ports.map(({ container }) => String(container)));
  const stray = Object.keys(chosen).find((port) => !mapped.includes(port));
  if (stray !== undefined) {
    const next = mapped.length > 0 ? `give --publish one of ${mapped.join(', ')}.` : 'add a port mapping to the task.';
    throw new CrowflyError({ code: 'usage', summary: `no container maps the port ${stray}`, at: task.path, next });
  }
  return changed(task, ({ ports }) => ({
    ports: ports.map((port) => ({ ...port, host: chosen[port.container] ?? port.host })),
  }));
}

export const usesLocalEndpoint = ({ containers }: Task) =>
  containers.some(({ environment }) => hasLoopbackEndpoint(environment));

export const throughHostName = (task: Task) =>
  changed(task, ({ environment }) => ({ environment: viaHostName(environment) }));
