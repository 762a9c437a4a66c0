// From the user's app to the stacks that a command works on.
import type { Assembly } from '../app/assembly.ts';
import { checkAssembly } from '../app/checks.ts';
import { idlePatterns, noStacksMatch, selectStacks } from '../app/select.ts';
import type { StackArtifact } from '../app/stack-artifact.ts';
import { environmentOf } from '../core/environment.ts';
import { type Problem, throwIfAny } from '../core/errors.ts';
import type { StackTarget } from '../engine/open-stack.ts';
import type { Command } from './command.ts';
import type { AppOptions } from './options.ts';
import type { StackSummary } from './results.ts';
import { type Purpose, usesTemplates } from './synthesis-plan.ts';

const STACK_NAME = /^[A-Za-z][A-Za-z0-9-]{0,127}$/;

/** Dependencies first. Stops on the app's errors, unless the templates are not going to be used. */
export async function chooseStacks(command: Command, assembly: Assembly, options: AppOptions, purpose: Purpose) {
  const { stacks: patterns = [], all, exclusively } = options;
  const stacks = await selectStacks(assembly, { command: purpose, patterns, all, exclusively });
  if (stacks.length === 0 && patterns.length > 0) throw noStacksMatch(assembly.stacks, patterns);
  for (const message of await idlePatterns(assembly.stacks, patterns)) {
    command.emit({ event: 'notice', level: 'warning', message });
  }
  if (!usesTemplates(purpose)) return stacks;
  checkAssembly(assembly, stacks, options, ({ level, path, message }) =>
    command.emit({ event: 'notice', level: level === 'info' ? 'info' : 'warning', message, at: path }),
  );
  return stacks;
}

export function wrongAccount(at: string, wanted: string, actual: string): Problem {
  const summary = `it belongs in account ${wanted}, but the credentials are for ${actual}`;
  return {
    code: 'wrong-account',
    summary,
    at,
    next: `choose a --profile or a --role-arn for account ${wanted}, or give one for that account alone with --accounts.`,
  };
}

export function badStackName(stackName: string, at: string): Problem[] {
  const next = 'use up to 128 letters, digits and hyphens, starting with a letter.';
  return STACK_NAME.test(stackName)
    ? []
    : [{ code: 'bad-stack-name', summary: `"${stackName}" is not a stack name`, at, next }];
}

/** Gives each stack its account and region. */
export async function targetsOf(command: Command, stacks: readonly StackArtifact[]): Promise<StackTarget[]> {
  const { access: main } = command;
  const problems: Problem[] = [];
  const targets: StackTarget[] = [];
  for (const { path, stackName, region = main.region, dependencies, ...stack } of stacks) {
    const account = stack.account ?? (await main.account());
    const access = await command.accessTo(account);
    const twin = targets.find(
      ({ name }) => name.stackName === stackName && name.account === account && name.region === region,
    );
    problems.push(...badStackName(stackName, path));
    if (twin) {
      const summary = `it and ${twin.name.stack} are both stack ${stackName} in ${region}`;
      problems.push({ code: 'duplicate-stack', summary, at: path, next: 'give one of them another stackName.' });
    }
    const name = { stack: path, stackName, account, region };
    if (access) targets.push({ name, environment: environmentOf(account, region), access, dependencies });
    else problems.push(wrongAccount(path, account, await main.account()));
  }
  throwIfAny(problems);
  return targets;
}

export function summaryOf({ path, stackName, account, region, dependencies }: StackArtifact): StackSummary {
  return { stack: path, stackName, account, region, dependencies };
}
