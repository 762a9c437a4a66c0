// Nested stacks are flattened into their root. A resource in one has a logical id such as `Child/Grandchild/Jobs`.
import { entryOf } from './collections.ts';

export const NESTED_STACK = 'AWS::CloudFormation::Stack';

/** CDK declares the nested stack `App/Child` by a resource at `App/Child.NestedStack/Child.NestedStackResource`. */
const DECLARING_RESOURCE = /\.NestedStack\/[^/]+\.NestedStackResource$/;

export const declaresNestedStack = (resourcePath: string) => DECLARING_RESOURCE.test(resourcePath);

/** The construct path of the nested stack that a resource declares. */
export const nestedStackPath = (resourcePath: string) => resourcePath.replace(DECLARING_RESOURCE, '');

export const isNested = (logicalId: string) => logicalId.includes('/');

/** A logical id, and those of the nested stacks around it: a dependency on any of them is a dependency on it. */
export const namesOf = (logicalId: string) =>
  logicalId.split('/').map((_, i, steps) => steps.slice(0, i + 1).join('/'));

/** Gives the way to turn dependencies, which may name nested stacks, into those of `logicalIds` that they stand for. */
export function memberLookup(logicalIds: Iterable<string>): (dependencies: readonly string[]) => string[] {
  const members = new Map<string, string[]>();
  for (const logicalId of logicalIds)
    for (const name of namesOf(logicalId)) entryOf(members, name, () => []).push(logicalId);
  return (dependencies) => dependencies.flatMap((name) => members.get(name) ?? []);
}
