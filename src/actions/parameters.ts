// Hands the values of `--parameters` to their stacks.
import type { Assembly } from '../app/assembly.ts';
import type { StackArtifact } from '../app/stack-artifact.ts';
import type { Problem } from '../core/errors.ts';
import { own } from '../core/json.ts';
import { didYouMean } from '../core/nearest.ts';
import { parameterNamesOf } from '../template/bind.ts';

type Given = Readonly<Record<string, string>>;

const scopedKeys = ({ path, stackName }: StackArtifact, name: string) => [`${path}:${name}`, `${stackName}:${name}`];

/** What is given for one stack overrides what is given for all. */
export function parametersFor(stack: StackArtifact, given: Given): Given {
  const values = parameterNamesOf(stack.template).flatMap((name) => {
    const value = [...scopedKeys(stack, name), name].map((key) => own(given, key)).find((each) => each !== undefined);
    return value === undefined ? [] : [[name, value] as const];
  });
  return { ...stack.parameters, ...Object.fromEntries(values) };
}

/** A key may name a stack that is not selected, so that a script can pass the same flags to every deploy. */
export function unknownParameters(given: Given, assembly: Assembly, selected: readonly StackArtifact[]): Problem[] {
  const known = [
    ...selected.flatMap(({ template }) => parameterNamesOf(template)),
    ...assembly.stacks.flatMap((stack) => parameterNamesOf(stack.template).flatMap((name) => scopedKeys(stack, name))),
  ];
  return Object.keys(given)
    .filter((key) => !known.includes(key))
    .map((key) => ({
      code: 'unknown-parameter',
      summary: `no selected stack has the parameter ${key}`,
      next: `${didYouMean(key, known)}Correct --parameters.`,
    }));
}
