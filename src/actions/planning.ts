// What `deploy` and `diff` share.
import type { StackArtifact } from '../app/stack-artifact.ts';
import { allFinished } from '../core/collections.ts';
import { CrowflyError, type Problem, throwIfAny } from '../core/errors.ts';
import { didYouMean } from '../core/nearest.ts';
import { Deployment, type StackRequest } from '../engine/deployment.ts';
import { recoverCreates, recoverDeletes } from '../engine/recovery.ts';
import { Run } from '../engine/run.ts';
import { NO_ROUTE_NEXT } from '../plan/inputs.ts';
import { parameterNamesOf, resourceTypesOf } from '../template/bind.ts';
import type { Command } from './command.ts';
import { checkAgainstRegistry } from './newer-types.ts';
import type { PlanOptions } from './options.ts';
import { targetsOf } from './stacks.ts';

function imageProblems({ path, imageAssets }: StackArtifact): Problem[] {
  const summary = (name: string) => `crowfly cannot publish the Docker image ${name} yet`;
  return imageAssets.map((name) => ({
    code: 'unsupported-asset',
    summary: summary(name),
    at: path,
    next: NO_ROUTE_NEXT,
  }));
}

export function requestsFor(
  { settings }: Command,
  stacks: readonly StackArtifact[],
  options: PlanOptions,
): StackRequest[] {
  // What is given for one stack overrides what is given for all.
  const given = Object.entries(options.parameters ?? {}).sort(
    ([a], [b]) => Number(a.includes(':')) - Number(b.includes(':')),
  );
  const used = new Set<string>();
  const requests = stacks.map((artifact) => {
    const declared = parameterNamesOf(artifact.template);
    const mine = given.flatMap(([key, value]) => {
      const name = declared.find((candidate) =>
        ['', `${artifact.stackName}:`, `${artifact.path}:`].some((scope) => key === scope + candidate),
      );
      if (name !== undefined) used.add(key);
      return name === undefined ? [] : [[name, value] as const];
    });
    const parameters = { ...artifact.parameters, ...Object.fromEntries(mine) };
    return {
      artifact,
      parameters,
      previousParameters: options.previousParameters ?? true,
      tags: options.tags ?? settings.tags ?? artifact.tags,
    };
  });
  const known = stacks.flatMap(({ template, stackName }) =>
    parameterNamesOf(template).flatMap((name) => [name, `${stackName}:${name}`]),
  );
  const unused = given
    .filter(([key]) => !used.has(key))
    .map(([key]) => ({
      code: 'unknown-parameter',
      summary: `no selected stack has the parameter ${key}`,
      next: `${didYouMean(key, known)}Correct --parameters.`,
    }));
  throwIfAny([...unused, ...stacks.flatMap(imageProblems)]);
  return requests;
}

/** Reads state and plans against it. `writes` says whether the plan is going to be applied. */
export async function planDeployment(command: Command, requests: readonly StackRequest[], mode: { writes: boolean }) {
  const stacks = requests.map(({ artifact }) => artifact);
  const targets = await targetsOf(command, stacks);
  command.emit({ event: 'phase', phase: 'planning' });
  const run = await Run.load(
    command,
    targets,
    stacks.flatMap(({ template }) => resourceTypesOf(template)),
    mode,
  );
  await allFinished(run.stacks.map((stack) => recoverDeletes(run, stack).then(() => recoverCreates(run, stack))));
  const deployment = await Deployment.plan(run, requests).catch(async (error: unknown) => {
    if (error instanceof CrowflyError)
      throwIfAny(await checkAgainstRegistry(command.access.aws(targets[0]?.name.region), error.problems));
    throw error;
  });
  for (const { resource, action } of deployment.stacks.flatMap(({ resources }) => [...resources.values()])) {
    for (const policy of action === 'none' ? [] : resource.stackPolicies) {
      const message = `Its ${policy} is CloudFormation's own work, and is not carried out`;
      command.emit({ event: 'notice', level: 'warning', message, at: resource.path });
    }
  }
  return deployment;
}
