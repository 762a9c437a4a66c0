// Reads only what running a container takes, so that its roles and its log group need not be deployed.
import { isObject, type JsonObject, stringsIn } from '../../../core/json.ts';
import type { Container, HealthCheck } from '../../../core/local-task.ts';
import { holdsSecret } from '../../../core/secret-text.ts';
import { isValueObject } from '../../../core/value.ts';
import type { LocalApp } from '../app.ts';
import type { LocalResource } from '../types.ts';
import { checked, ContainerSettings } from './container-settings.ts';
import { CONTAINER, CONTAINER_SETTINGS, notEmulated, uncovered } from './coverage.ts';

function healthCheckOf({ HealthCheck: check }: ContainerSettings): HealthCheck | undefined {
  if (!check) return undefined;
  const [form, ...words] = check.Command;
  return {
    command: form === 'CMD' ? words : ['/bin/sh', '-c', ...words],
    interval: check.Interval,
    timeout: check.Timeout,
    retries: check.Retries,
    startPeriod: check.StartPeriod,
  };
}

/** The names of the variables whose values come from a secret. Any other setting ends up in Docker's arguments. */
async function secretVariables(app: LocalApp, task: LocalResource, name: string, written: JsonObject) {
  const isSecret = (value: unknown) => stringsIn(value).some(holdsSecret);
  const { Environment, Secrets: _, ...others } = written;
  for (const [property, value] of Object.entries(others)) {
    if (isSecret(await app.attempt(task, value))) throw notEmulated(`a secret in ${name}.${property}`, task.path);
  }
  const variables = await app.attempt(task, Environment);
  return (Array.isArray(variables) ? variables : []).flatMap((each) =>
    isValueObject(each) && isSecret(each) ? [each.Name] : [],
  );
}

async function variablesOf(app: LocalApp, task: LocalResource, settings: ContainerSettings, hidden: unknown[]) {
  const all = new Map(settings.Environment.map(({ Name, Value }) => [Name, Value]));
  for (const { Name, ValueFrom } of settings.Secrets) all.set(Name, await app.secret(task, ValueFrom));
  const isSecret = ([name]: [string, string]) =>
    hidden.includes(name) || settings.Secrets.some(({ Name }) => Name === name);
  // Half of one set of keys is of no use with half of another.
  const hasKeys = all.has('AWS_ACCESS_KEY_ID');
  const aws = Object.entries(await app.awsVariables(task)).filter(
    ([name]) => !all.has(name) && !(hasKeys && name === 'AWS_SESSION_TOKEN'),
  );
  return {
    environment: Object.fromEntries([...aws, ...[...all].filter((variable) => !isSecret(variable))]),
    secrets: Object.fromEntries([...all].filter(isSecret)),
  };
}

export async function describeContainer(app: LocalApp, task: LocalResource, name: string, source: JsonObject) {
  const { path } = task;
  const linux = isObject(source.LinuxParameters) ? source.LinuxParameters : {};
  const unapplied = [
    ...uncovered(source, CONTAINER, path, `${name}.`),
    ...uncovered(linux, { covered: ['InitProcessEnabled'] }, path, `${name}.LinuxParameters.`),
  ];
  const written = Object.fromEntries(
    Object.entries(source).filter(([property]) => CONTAINER_SETTINGS.some((setting) => setting === property)),
  );
  const hidden = await secretVariables(app, task, name, { ...written, Image: source.Image ?? '' });
  const settings = checked(ContainerSettings, await app.evaluate(task, written), name, path);
  if (settings.PortMappings.some((port) => port.ContainerPortRange)) unapplied.push(`${name}.ContainerPortRange`);
  const container: Container = {
    name,
    image: await app.image(task, source.Image),
    essential: settings.Essential,
    entryPoint: settings.EntryPoint,
    command: settings.Command,
    ...(await variablesOf(app, task, settings, hidden)),
    user: settings.User,
    workingDirectory: settings.WorkingDirectory,
    readOnly: settings.ReadonlyRootFilesystem,
    init: settings.LinuxParameters.InitProcessEnabled,
    ports: settings.PortMappings.flatMap(({ ContainerPort, HostPort, Protocol }) =>
      ContainerPort ? { container: ContainerPort, host: HostPort || ContainerPort, protocol: Protocol } : [],
    ),
    mounts: settings.MountPoints.map((mount) => ({
      volume: mount.SourceVolume,
      path: mount.ContainerPath,
      readOnly: mount.ReadOnly,
    })),
    volumesFrom: settings.VolumesFrom.map((from) => ({ container: from.SourceContainer, readOnly: from.ReadOnly })),
    dependsOn: [
      ...settings.DependsOn.map(({ ContainerName, Condition }) => ({ container: ContainerName, condition: Condition })),
      ...settings.VolumesFrom.map(({ SourceContainer }) => ({
        container: SourceContainer,
        condition: 'START' as const,
      })),
    ],
    healthCheck: healthCheckOf(settings),
    startTimeout: settings.StartTimeout,
    stopTimeout: settings.StopTimeout,
  };
  return { container, unapplied };
}
