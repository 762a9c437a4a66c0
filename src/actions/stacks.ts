// From the user's app to the stacks that a command works on.
import type { Assembly } from '../app/assembly.ts';
import { checkAssembly, refuseMissingContext } from '../app/checks.ts';
import { noStacksMatch, type Selection, selectStacks } from '../app/select.ts';
import type { StackArtifact } from '../app/stack-artifact.ts';
import { synthesize } from '../app/synthesize.ts';
import { environmentOf } from '../core/environment.ts';
import { CrowflyError, type Problem, throwIfAny } from '../core/errors.ts';
import type { StackTarget } from '../engine/open-stack.ts';
import type { Command } from './command.ts';
import type { AppOptions } from './options.ts';
import type { StackSummary } from './results.ts';

type Purpose = Selection['command'];

const STACK_NAME = /^[A-Za-z][A-Za-z0-9-]{0,127}$/;

async function defaultsFor(command: Command, purpose: Purpose) {
  const { access, emit, signal } = command;
  emit({ event: 'phase', phase: 'synthesizing' });
  if (purpose === 'synth' || purpose === 'list') {
    const account = await access.account().catch((error: unknown) => {
      if (error instanceof CrowflyError) return undefined;
      throw error;
    });
    return { region: access.region, account };
  }
  const account = await access.account();
  // While the app runs. Whatever goes wrong here will go wrong again, and be reported, when the state is read.
  command
    .stateStore()
    .then((store) => store.warmUp(signal))
    .catch(() => {});
  return { region: access.region, account };
}

export function assemble(command: Command, options: AppOptions, purpose: Purpose): Promise<Assembly> {
  const { stacks = [], exclusively } = options;
  const selected = exclusively && stacks.length > 0 ? stacks : ['**'];
  return synthesize({
    ...options,
    ...command,
    bundling: purpose === 'list' || purpose === 'destroy' ? [] : selected,
    defaults: () => defaultsFor(command, purpose),
    onOutput: (stream, line) => command.emit({ event: 'app-output', stream, line }),
  });
}

/** Dependencies first. Stops on the app's errors, unless the templates are not going to be used. */
export async function chooseStacks(command: Command, assembly: Assembly, options: AppOptions, purpose: Purpose) {
  const { stacks: patterns = [], all, exclusively } = options;
  const stacks = await selectStacks(assembly, { command: purpose, patterns, all, exclusively });
  if (stacks.length === 0 && patterns.length > 0) throw noStacksMatch(assembly.stacks, patterns);
  if (purpose === 'list' || purpose === 'destroy') return stacks;
  refuseMissingContext(assembly);
  checkAssembly(assembly, stacks, options, ({ level, path, message }) =>
    command.emit({ event: 'notice', level: level === 'info' ? 'info' : 'warning', message, at: path }),
  );
  return stacks;
}

export function wrongAccount(at: string, wanted: string, actual: string): Problem {
  const summary = `it belongs in account ${wanted}, but the credentials are for ${actual}`;
  return { code: 'wrong-account', summary, at, next: `choose a --profile or a --role-arn for account ${wanted}.` };
}

export function badStackName(stackName: string, at: string): Problem[] {
  const next = 'use up to 128 letters, digits and hyphens, starting with a letter.';
  return STACK_NAME.test(stackName)
    ? []
    : [{ code: 'bad-stack-name', summary: `"${stackName}" is not a stack name`, at, next }];
}

/** Gives each stack its account and region. */
export async function targetsOf({ access }: Command, stacks: readonly StackArtifact[]): Promise<StackTarget[]> {
  const account = await access.account();
  const problems: Problem[] = [];
  const seen = new Map<string, string>();
  const targets = stacks.map(({ path, stackName, region = access.region, dependencies, ...stack }) => {
    if (stack.account !== undefined && stack.account !== account)
      problems.push(wrongAccount(path, stack.account, account));
    problems.push(...badStackName(stackName, path));
    const twin = seen.get(`${region} ${stackName}`);
    if (twin && problems.length === 0) {
      const summary = `it and ${twin} are both stack ${stackName} in ${region}`;
      problems.push({ code: 'duplicate-stack', summary, at: path, next: 'give one of them another stackName.' });
    }
    seen.set(`${region} ${stackName}`, path);
    return {
      name: { stack: path, stackName, account, region },
      environment: environmentOf(account, region),
      dependencies,
    };
  });
  throwIfAny(problems);
  return targets;
}

export function summaryOf({ path, stackName, account, region, dependencies }: StackArtifact): StackSummary {
  return { stack: path, stackName, account, region, dependencies };
}
