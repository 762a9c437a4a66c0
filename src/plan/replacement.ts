import { CrowflyError } from '../core/errors.ts';
import { type JsonObject, keysOfBoth, sameJson } from '../core/json.ts';
import type { Replacement } from '../core/plan.ts';
import { valuesAt } from '../core/property-paths.ts';
import { type Declaration, fateOnReplacement } from '../core/stack-state.ts';
import type { Traits } from '../core/traits.ts';
import type { ValueObject } from '../core/value.ts';
import type { ResourceSchema } from '../schema/resource-schema.ts';
import { certainlyDiffers } from './differences.ts';

export interface Edit {
  readonly schema: ResourceSchema;
  readonly provider: Traits;
  readonly declaration: Pick<Declaration, 'replacePolicy'>;
  readonly before: JsonObject;
  readonly after: ValueObject;
}

function compare({ provider, before, after }: Edit, path: readonly string[]) {
  const defaults = (provider.defaults ?? {}) as ValueObject;
  const [was, is] = [before, after].map((properties) => valuesAt({ ...defaults, ...properties }, path));
  return { path: path.join('.'), same: sameJson(was, is), certain: certainlyDiffers(was, is) };
}

function refuseImmutableChanges(edit: Edit): void {
  const changed = (edit.provider.immutable ?? []).filter((name) => compare(edit, [name]).certain);
  if (changed.length === 0) return;
  throw new CrowflyError({
    code: 'immutable-property',
    summary: `${changed.join(' and ')} of ${edit.schema.type} cannot change`,
    next: 'undo the edit, or give the construct a new id so that a new resource is made.',
  });
}

function refuseKeptName(edit: Edit, because: readonly string[]): void {
  const { identity } = edit.provider;
  if (identity.by !== 'name' || edit.after[identity.property] === undefined) return;
  if (![identity.property, ...(identity.within ?? [])].every((name) => compare(edit, [name]).same)) return;
  throw new CrowflyError({
    code: 'replacement-keeps-name',
    summary: `changing ${because.join(' and ')} needs a new resource, but the old one holds the name`,
    detail: `${identity.property} is ${JSON.stringify(edit.after[identity.property])} for both.`,
    next: `change ${identity.property} too, or undo the edit.`,
  });
}

function mustGoFirst(edit: Edit): boolean {
  const { deleteFirstWhenSame, holdsExclusively: held } = edit.provider;
  const mayStay = (name: string) => !compare(edit, [name]).certain;
  return (
    (held !== undefined && edit.before[held] !== undefined && mayStay(held)) ||
    (deleteFirstWhenSame?.every(mayStay) ?? false)
  );
}

/** Whether an edit replaces the resource. Planning and applying both ask here, the second time with all values known. */
export function replacementFor(edit: Edit): Replacement | undefined {
  const { schema, provider } = edit;
  refuseImmutableChanges(edit);
  const excused = [...(provider.updatable ?? []), ...(provider.immutable ?? [])];
  const paths = [
    ...schema.createOnly.filter(([name = '']) => !excused.includes(name)),
    ...(provider.replacedBy ?? []).map((path) => path.split('.')),
  ];
  const causes = paths.map((path) => compare(edit, path)).filter(({ same }) => !same);
  const oldCopy = fateOnReplacement(edit.declaration);
  const deleteFirst = mustGoFirst(edit);
  if (causes.length === 0) {
    const { mayBeReplacedBy = [] } = provider;
    const suspects = mayBeReplacedBy === 'any' ? keysOfBoth(edit.before, edit.after) : mayBeReplacedBy;
    const edited = suspects.filter((name) => !compare(edit, [name]).same);
    return edited.length > 0 ? { because: edited, certain: false, conditional: true, deleteFirst, oldCopy } : undefined;
  }
  const because = causes.map(({ path }) => path);
  const certain = causes.some((cause) => cause.certain);
  if (certain && !deleteFirst) refuseKeptName(edit, because);
  return { because, certain, deleteFirst, oldCopy };
}
