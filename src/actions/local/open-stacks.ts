import type { Assembly } from '../../app/assembly.ts';
import type { StackArtifact } from '../../app/stack-artifact.ts';
import { allFinished } from '../../core/collections.ts';
import { environmentOf } from '../../core/environment.ts';
import { CrowflyError, type Problem, problemsOf, throwIfAny } from '../../core/errors.ts';
import { didYouMean } from '../../core/nearest.ts';
import { Answers } from '../../engine/lookups/answers.ts';
import type { Command } from '../command.ts';
import { unknownParameters } from '../parameters.ts';
import { wrongAccount } from '../stacks.ts';
import { noSource, type Site, stateSource } from './source.ts';
import { LocalStack } from './stack.ts';
import { type LocalOptions, UNKNOWN_ACCOUNT } from './types.ts';

/** A stack whose resources cannot be listed, such as one in an account that is out of reach. */
export interface UnreadStack {
  readonly path: string;
  readonly problems: readonly Problem[];
}

/** The stack of the app that `--from-cfn-stack` gives another name. */
function renamed(stacks: readonly StackArtifact[], given: LocalOptions['fromCfnStack']): Map<string, string> {
  if (typeof given !== 'string' || stacks.some(({ stackName }) => stackName === given)) return new Map();
  const paths = stacks.map(({ path }) => path);
  const split = given.lastIndexOf('=');
  const path = split >= 0 ? given.slice(0, split) : paths.length === 1 ? paths[0] : undefined;
  const name = given.slice(split + 1);
  if (path !== undefined && paths.includes(path) && name) return new Map([[path, name]]);
  throw new CrowflyError({
    code: 'ambiguous-stack',
    summary: `"${given}" does not say which stack of the app CloudFormation has under which name`,
    detail: paths.join('\n'),
    next: `${didYouMean(path ?? '', paths)}Write --from-cfn-stack <stack>=<deployed name>, with one of the stacks above.`,
  });
}

async function siteOf(command: Command, artifact: StackArtifact, answers: Answers, isDeployed: boolean): Promise<Site> {
  const { access: main } = command;
  const own = await main.account().catch((error: unknown) => {
    if (isDeployed || !(error instanceof CrowflyError)) throw error;
    return undefined;
  });
  const account = artifact.account ?? own ?? UNKNOWN_ACCOUNT;
  const access = own === undefined ? undefined : await command.accessTo(account);
  if (!access && isDeployed) throw new CrowflyError(wrongAccount(artifact.path, account, await main.account()));
  const environment = environmentOf(account, artifact.region ?? main.region);
  return { command, artifact, environment, access: access ?? main, answers };
}

export async function openStacks(command: Command, assembly: Assembly, options: LocalOptions) {
  const { fromState, fromCfnStack, parameters = {} } = options;
  throwIfAny(unknownParameters(parameters, assembly, assembly.stacks));
  const names = renamed(assembly.stacks, fromCfnStack);
  const answers = new Answers();
  async function sourceOf(site: Site) {
    if (!fromCfnStack) return fromState ? stateSource(site) : noSource(site);
    const { cloudFormationSource } = await import('./cloudformation-source.ts');
    return cloudFormationSource(site, names.get(site.artifact.path) ?? site.artifact.stackName);
  }
  async function open(artifact: StackArtifact): Promise<LocalStack | UnreadStack> {
    try {
      const site = await siteOf(command, artifact, answers, Boolean(fromState || fromCfnStack));
      return await LocalStack.bind(site, await sourceOf(site), parameters);
    } catch (error) {
      if (!(error instanceof CrowflyError)) throw error;
      return { path: artifact.path, problems: problemsOf(error, artifact.path) };
    }
  }
  const opened = await allFinished(assembly.stacks.map(open));
  const stacks = opened.filter((stack) => stack instanceof LocalStack);
  const unread = opened.flatMap((stack) => (stack instanceof LocalStack ? [] : stack));
  if (stacks.length === 0) throwIfAny(unread.flatMap(({ problems }) => problems));
  return { stacks, unread };
}
