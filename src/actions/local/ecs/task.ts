import * as v from 'valibot';
import { isObject, type Json, type JsonObject } from '../../../core/json.ts';
import type { Container, Task } from '../../../core/local-task.ts';
import { isValueObject } from '../../../core/value.ts';
import type { LocalApp } from '../app.ts';
import type { LocalResource } from '../types.ts';
import { checked, invalidTask } from './container-settings.ts';
import { describeContainer } from './container.ts';
import { notEmulated, TASK, uncovered } from './coverage.ts';
import { inStartOrder } from './order.ts';

export const TASK_DEFINITION = 'AWS::ECS::TaskDefinition';

const Volumes = v.optional(v.array(v.looseObject({ Name: v.string() })), []);

export const warn = (app: LocalApp, { path }: LocalResource, message: string) =>
  app.command.emit({ event: 'notice', level: 'warning', message, at: path });

export function warnOfUnapplied(app: LocalApp, resource: LocalResource, names: readonly string[]): void {
  if (names.length > 0) warn(app, resource, `not applied locally: ${names.join(', ')}.`);
}

function containersIn({ source: { ContainerDefinitions: written = [] }, path }: LocalResource): JsonObject[] {
  const isPlain = (each: Json): each is JsonObject => isObject(each) && each.Name !== undefined;
  if (Array.isArray(written) && written.every(isPlain)) return written;
  throw notEmulated('a container that has no Name, or that a template function chooses,', path);
}

async function checkPlatform(app: LocalApp, task: LocalResource): Promise<void> {
  const platform = await app.sketch(task, task.source.RuntimePlatform);
  const system = isValueObject(platform) ? platform.OperatingSystemFamily : undefined;
  if (typeof system === 'string' && system !== 'LINUX') throw notEmulated(`a task for ${system}`, task.path);
  const mode = (await app.evaluate(task, task.source.NetworkMode)) ?? 'bridge';
  if (mode === 'none') throw notEmulated('a task with the NetworkMode none', task.path);
  if (mode === 'awsvpc') return;
  warn(app, task, `the NetworkMode ${JSON.stringify(mode)} runs as awsvpc does: the containers share one network.`);
}

async function checkVolumes(app: LocalApp, task: LocalResource, containers: readonly Container[]): Promise<void> {
  const volumes = checked(Volumes, await app.sketch(task, task.source.Volumes), 'Volumes', task.path);
  for (const { Name, ...settings } of volumes) {
    // An empty `Host` is how ECS spells a volume that lives and dies with the task.
    const kinds = Object.entries(settings).flatMap(([kind, value]) =>
      value === false || JSON.stringify(value) === '{}' ? [] : kind,
    );
    if (kinds.length === 0) continue;
    warn(app, task, `the volume ${Name} starts empty and ends with the task: its ${kinds.join(', ')} is not applied.`);
  }
  for (const { name, mounts } of containers) {
    const stray = mounts.find(({ volume }) => !volumes.some(({ Name }) => Name === volume));
    if (stray) throw invalidTask(`${name} mounts the volume ${stray.volume}, which is not in the task`, task.path);
  }
}

export async function describeTask(app: LocalApp, task: LocalResource): Promise<Task> {
  const { path } = task;
  const unapplied = uncovered(task.source, TASK, path);
  await checkPlatform(app, task);
  const described: Container[] = [];
  const routers = new Set<string>();
  for (const source of containersIn(task)) {
    const name = checked(v.string(), await app.evaluate(task, source.Name), 'Name', path);
    if (source.FirelensConfiguration) {
      routers.add(name);
      warn(app, task, `the FireLens router ${name} is left out: logs are shown here.`);
      continue;
    }
    const found = await describeContainer(app, task, name, source);
    described.push(found.container);
    unapplied.push(...found.unapplied);
  }
  const containers = described.map((container) => ({
    ...container,
    dependsOn: container.dependsOn.filter((needed) => !routers.has(needed.container)),
  }));
  const ports = containers.flatMap((each) => each.ports.map((port) => `${port.container}/${port.protocol}`));
  const shared = ports.find((port, index) => ports.indexOf(port) < index);
  if (shared) throw notEmulated(`a task that maps the port ${shared} twice`, path);
  await checkVolumes(app, task, containers);
  warnOfUnapplied(app, task, unapplied);
  return { path, containers: inStartOrder(containers, path) };
}
