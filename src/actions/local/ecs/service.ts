import * as v from 'valibot';
import { SECOND } from '../../../core/clock.ts';
import { CrowflyError } from '../../../core/errors.ts';
import type { HookMigration, Service } from '../../../core/local-task.ts';
import { MIGRATION_POINTER } from '../../../rollouts/contract.ts';
import type { LocalApp } from '../app.ts';
import { type LocalResource, Reference } from '../types.ts';
import { checked, Whole } from './container-settings.ts';
import { notEmulated, SERVICE, uncovered } from './coverage.ts';
import { describeTask, TASK_DEFINITION, warnOfUnapplied } from './task.ts';

export const ECS_SERVICE = 'AWS::ECS::Service';

const Pointer = v.object({ Key: v.literal(MIGRATION_POINTER), Value: v.instance(Reference) });
const WithHooks = v.object({ LifecycleHooks: v.array(v.unknown()) });
/** A hook as the `Migration` construct writes it. */
const MigrationHook = v.object({
  LifecycleStages: v.strictTuple([v.picklist(['PRE_SCALE_UP', 'POST_SCALE_UP'])]),
  HookDetails: v.pipe(v.string(), v.parseJson(), v.strictObject({ timeoutSeconds: v.number() })),
});

/** The task definition of the hook migration that goes with this one. */
export async function migrationTaskOf(app: LocalApp, task: LocalResource): Promise<LocalResource | undefined> {
  const tags = await app.sketch(task, task.source.Tags);
  const all: unknown[] = Array.isArray(tags) ? tags : [];
  return all.find((tag) => v.is(Pointer, tag))?.Value.resource;
}

async function hooksOf(app: LocalApp, service: LocalResource, task: LocalResource) {
  const configuration: unknown = await app.sketch(service, service.source.DeploymentConfiguration);
  const hooks = v.is(WithHooks, configuration) ? configuration.LifecycleHooks : [];
  const definition = await migrationTaskOf(app, task);
  const [hook, rival] = hooks.map((each) => v.safeParse(MigrationHook, each)).filter((parsed) => parsed.success);
  if (!definition || !hook) return { hasOthers: hooks.length > 0 };
  if (rival) throw notEmulated("a service with a lifecycle hook that looks like its migration's", service.path);
  const { LifecycleStages, HookDetails } = hook.output;
  const migration: HookMigration = {
    task: await describeTask(app, definition),
    when: LifecycleStages[0] === 'PRE_SCALE_UP' ? 'before' : 'after',
    timeout: HookDetails.timeoutSeconds * SECOND,
  };
  return { migration, hasOthers: hooks.length > 1 };
}

async function desiredCount(app: LocalApp, service: LocalResource): Promise<number> {
  const { path, source } = service;
  const count = checked(Whole, (await app.evaluate(service, source.DesiredCount)) ?? 1, 'DesiredCount', path);
  if (count > 0) return count;
  const next = 'say how many tasks to run with --replicas.';
  throw new CrowflyError({ code: 'no-replicas', summary: 'its desired count is 0', at: path, next });
}

export async function describeService(app: LocalApp, service: LocalResource, replicas?: number): Promise<Service> {
  const named = await app.sketch(service, service.source.TaskDefinition);
  if (!(named instanceof Reference) || named.resource.type !== TASK_DEFINITION) {
    throw new CrowflyError({
      code: 'not-emulated',
      summary: 'it does not refer to a task definition of the app',
      at: service.path,
      next: 'give it one without a fixed revision, or use `crowfly local run-task`.',
    });
  }
  const count = replicas ?? (await desiredCount(app, service));
  const task = await describeTask(app, named.resource);
  const { migration, hasOthers } = await hooksOf(app, service, named.resource);
  const unapplied = uncovered(service.source, SERVICE, service.path);
  warnOfUnapplied(app, service, hasOthers ? [...unapplied, 'LifecycleHooks other than a migration'] : unapplied);
  return { task, replicas: count, migration };
}
