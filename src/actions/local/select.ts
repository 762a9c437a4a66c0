import { CrowflyError } from '../../core/errors.ts';
import { didYouMean } from '../../core/nearest.ts';
import type { LocalResource } from './types.ts';

const MOST_LISTED = 20;

/** The path of the construct that the user wrote: an L2 keeps its resource under one of these ids. */
export const shortPath = ({ path }: Pick<LocalResource, 'path'>) => path.replace(/\/(Resource|Default|Service)$/, '');

const namesOf = (resource: LocalResource) =>
  [resource.path, shortPath(resource)].flatMap((path) => [path, path.slice(resource.stack.length + 1)]);

function listed(resources: readonly LocalResource[]): string {
  const more = resources.length - MOST_LISTED;
  return [...resources.slice(0, MOST_LISTED).map(shortPath), ...(more > 0 ? [`and ${more} more`] : [])].join('\n');
}

/** The closest reading that finds anything: the path, the path without its stack, a logical id, a construct around it. */
export function resourcesAt(resources: readonly LocalResource[], given: string): LocalResource[] {
  const path = given.replace(/^\/+|\/+$/g, '');
  const readings: ((resource: LocalResource) => boolean)[] = [
    (resource) => resource.path === path || shortPath(resource) === path,
    (resource) => namesOf(resource).includes(path) || resource.logicalId === path,
    (resource) => namesOf(resource).some((name) => name.startsWith(`${path}/`)),
  ];
  return readings.map((fits) => resources.filter(fits)).find((found) => found.length > 0) ?? [];
}

export function selectResource(
  resources: readonly LocalResource[],
  path: string | undefined,
  types: readonly string[],
): LocalResource {
  const kind = types.join(' or ');
  const candidates = resources.filter(({ type }) => types.includes(type));
  const found = path === undefined ? candidates : resourcesAt(candidates, path);
  if (found[0] && found.length === 1) return found[0];
  if (found.length > 1) {
    const summary = `${path ?? 'the app'} has more than one ${kind}`;
    const next = 'name one by its construct path.';
    throw new CrowflyError({ code: 'ambiguous-target', summary, detail: listed(found), next });
  }
  if (path === undefined || candidates.length === 0) {
    const next = 'check --app, and the context that it is given.';
    throw new CrowflyError({ code: 'no-such-target', summary: `the app has no ${kind}`, next });
  }
  const other = resources.find((resource) => namesOf(resource).includes(path));
  throw new CrowflyError({
    code: 'no-such-target',
    summary: other ? `${path} is of type ${other.type}, not ${kind}` : `the app has no ${kind} at ${path}`,
    detail: listed(candidates),
    next: `${didYouMean(path, candidates.flatMap(namesOf))}Name one of those above.`,
  });
}
