// The deployed stacks that a command without the app is to change.
import { allFinished, groupedBy } from '../core/collections.ts';
import { CrowflyError, throwIfAny } from '../core/errors.ts';
import { dependenciesFirst } from '../core/graph.ts';
import { stackKey, type StackState } from '../core/stack-state.ts';
import type { StackTarget } from '../engine/open-stack.ts';
import type { Command } from './command.ts';
import { answersTo, findDeployed, targetAt } from './deployed-stacks.ts';

export const SEE_LIST = '`crowfly state list` shows the deployed stacks.';

export const stackPathOf = ({ kin, baseline, stackName }: StackState) => kin?.path ?? baseline?.stack ?? stackName;

/** One name must never reach two deployments. */
export function refuseAmbiguous(name: string, matches: readonly StackState[]): void {
  if (matches.length < 2) return;
  throw new CrowflyError({
    code: 'several-stacks',
    summary: `${name} fits several deployed stacks`,
    detail: matches.map(({ stackName, region }) => `${stackName} (${region})`).join('\n'),
    next: 'choose one with --region, or by its stack name.',
  });
}

/** Dependencies first, as the app that last deployed them had it. */
export async function targetsAmong(command: Command, states: readonly StackState[]): Promise<StackTarget[]> {
  const byPath = groupedBy(states, stackPathOf);
  const producersOf = ({ kin }: StackState) => (kin?.dependencies ?? []).flatMap((path) => byPath.get(path) ?? []);
  const { order, cycle } = dependenciesFirst(states, producersOf);
  const pathOf = (state: StackState) =>
    byPath.get(stackPathOf(state))?.length === 1 ? stackPathOf(state) : stackKey(state);
  return allFinished(
    (cycle ? states : order).map(async (state) => {
      const target = await targetAt(command, stackKey(state));
      const dependencies = cycle ? [] : producersOf(state).map(pathOf);
      return { ...target, name: { ...target.name, stack: pathOf(state) }, dependencies };
    }),
  );
}

/** There is no default and no "all": the state bucket may hold other people's stacks. */
export async function namedTargets(
  command: Command,
  { stacks = [], region }: { readonly stacks?: readonly string[]; readonly region?: string },
): Promise<StackTarget[]> {
  throwIfAny(stacks.length > 0 ? [] : [{ code: 'no-stack-named', summary: 'no stack is named', next: SEE_LIST }]);
  const { named } = await findDeployed(command, { stacks, region }, SEE_LIST);
  const meant = stacks.flatMap((name) => {
    const exact = named.filter(({ stackName }) => stackName === name);
    const matches = exact.length > 0 ? exact : named.filter((state) => answersTo(state, name));
    refuseAmbiguous(name, matches);
    return matches;
  });
  return targetsAmong(command, [...new Set(meant)]);
}
