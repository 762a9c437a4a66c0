// Matches what the user calls a resource to the template's.
import { CrowflyError } from '../../core/errors.ts';
import { didYouMean } from '../../core/nearest.ts';
import type { PlannedResource } from '../../plan/planned.ts';
import { spellingsOf } from '../../plan/recreate.ts';

const namesOf = ({ declaration: { logicalId, path }, stack }: PlannedResource) => [
  logicalId,
  ...spellingsOf(path, stack.name.stack),
];

/** `name` is a logical id or a construct path. A logical id wins over a path that looks the same. */
export function resourceNamed(resources: readonly PlannedResource[], name: string): PlannedResource {
  const exact = resources.filter(({ declaration }) => [declaration.logicalId, declaration.path].includes(name));
  const [first, ...others] = exact.length > 0 ? exact : resources.filter((each) => namesOf(each).includes(name));
  if (first && others.length === 0) return first;
  if (!first) {
    throw new CrowflyError({
      code: 'unknown-resource',
      summary: `no selected stack has a resource ${name}`,
      next: `${didYouMean(name, resources.flatMap(namesOf))}Give a logical id or a construct path.`,
    });
  }
  throw new CrowflyError({
    code: 'ambiguous-resource',
    summary: `${name} could be any of several resources`,
    detail: [first, ...others].map(({ declaration }) => declaration.path).join('\n'),
    next: 'give the whole construct path, or select one stack.',
  });
}
