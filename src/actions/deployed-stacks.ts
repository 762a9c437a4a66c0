// Finds stacks in the state bucket, for the commands that do not run the app.
import { tolerating } from '../aws/aws-error.ts';
import { allFinished } from '../core/collections.ts';
import { environmentOf } from '../core/environment.ts';
import { throwIfAny } from '../core/errors.ts';
import { didYouMean } from '../core/nearest.ts';
import type { StackState } from '../core/stack-state.ts';
import type { StackTarget } from '../engine/open-stack.ts';
import type { StoredState } from '../state/store.ts';
import type { Command } from './command.ts';

/** A resource's construct path starts with its stack's. */
export const answersTo = ({ stackName, resources, baseline, kin }: StackState, name: string) =>
  stackName === name ||
  kin?.path === name ||
  baseline?.stack === name ||
  (resources.size > 0 && [...resources.values()].every(({ path }) => path.startsWith(`${name}/`)));

/** Every stack of the account, or of `region`, and those of them that were named. `hint` follows an unknown name. */
export async function findDeployed(
  command: Command,
  { stacks: names = [], region }: { readonly stacks?: readonly string[]; readonly region?: string },
  hint: string,
): Promise<{ deployed: StackState[]; named: StackState[]; documents: StoredState[] }> {
  const store = await command.stateStore();
  const inRegion = async (where: string) =>
    allFinished((await store.stackNames(where)).map((stackName) => store.read({ stackName, region: where })));
  const reading = async () => allFinished((region ? [region] : await store.regions()).map(inRegion));
  // The default bucket is made by the first deploy.
  const stored = (await tolerating(reading(), 'NoSuchBucket')) ?? [];
  command.signal.throwIfAborted();
  const documents = stored.flat().flatMap((document) => document ?? []);
  const deployed = documents.map(({ state }) => state);
  const unknown = names.filter((name) => !deployed.some((state) => answersTo(state, name)));
  const stackNames = deployed.map(({ stackName }) => stackName);
  throwIfAny(
    unknown.map((name) => ({
      code: 'no-such-stack',
      summary: `no stack ${name} is deployed${region ? ` in ${region}` : ''}`,
      next: `${didYouMean(name, stackNames)}${hint}`,
    })),
  );
  return { deployed, documents, named: deployed.filter((state) => names.some((name) => answersTo(state, name))) };
}

/** `key` is `region/name`. */
export async function targetAt({ access }: Command, key: string): Promise<StackTarget> {
  const [region = '', stackName = ''] = key.split('/');
  const account = await access.account();
  const name = { stack: stackName, stackName, account, region };
  return { name, environment: environmentOf(account, region), access, dependencies: [] };
}
