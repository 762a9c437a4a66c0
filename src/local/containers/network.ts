// Fits tasks to this machine's network: which ports they get, and how they reach an endpoint on loopback.
import { CrowflyError } from '../../core/errors.ts';
import { mapValues } from '../../core/json.ts';
import type { Container, Task } from '../../core/local-task.ts';

/** Docker Desktop leads this name to the machine's loopback. A Linux engine leads it to its bridge. */
export const HOST_NAME = 'host.docker.internal';

const LOOPBACK = /^(https?:\/\/)(localhost|127(?:\.\d+){3}|\[::1\])(?=[:/]|$)/;

const isLocalEndpoint = (name: string, value: string) => name.startsWith('AWS_ENDPOINT_URL') && LOOPBACK.test(value);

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
  containers.some(({ environment }) => Object.entries(environment).some((pair) => isLocalEndpoint(...pair)));

/** In a task's own network, loopback is the task. */
export const throughHostName = (task: Task) =>
  changed(task, ({ environment }) => ({
    environment: mapValues(environment, (value, name) =>
      isLocalEndpoint(name, value) ? value.replace(LOOPBACK, `$1${HOST_NAME}`) : value,
    ),
  }));
