import { CrowflyError } from '../core/errors.ts';
import { type JsonObject, keysOfBoth, sameJson } from '../core/json.ts';
import type { Replacement } from '../core/plan.ts';
import { valuesAt } from '../core/property-paths.ts';
import { type Declaration, fateOnReplacement, type ResourceRecord } from '../core/stack-state.ts';
import type { Traits } from '../core/traits.ts';
import type { ValueObject } from '../core/value.ts';
import type { ResourceSchema } from '../schema/resource-schema.ts';
import { certainlyDiffers } from './differences.ts';

export interface Edit {
  readonly schema: ResourceSchema;
  readonly provider: Traits;
  readonly declaration: Pick<Declaration, 'replacePolicy'>;
  readonly record?: Pick<ResourceRecord, 'movedFrom'>;
  readonly before: JsonObject;
  readonly after: ValueObject;
  /** The user asked for a new resource, whatever has changed. */
  readonly recreate?: boolean;
}

function compare({ provider, record, before, after }: Edit, path: readonly string[]) {
  // A custom resource that moves is served by its new stack's copy of the handler.
  if (record?.movedFrom && provider.identity.by === 'handler' && path[0] === 'ServiceToken') {
    return { path: path.join('.'), same: true, certain: false };
  }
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

/** The properties in which the successor must differ, for the two to exist side by side. Undefined if it always can. */
function naming({ provider: { identity }, before, after, recreate }: Edit): readonly string[] | undefined {
  // Only a forced replacement can want the very same place.
  if (identity.by === 'place') return recreate ? identity.within : undefined;
  const given = identity.by === 'name' && [before, after].every((side) => side[identity.property] !== undefined);
  return given ? [identity.property, ...(identity.within ?? [])] : undefined;
}

/** `because` are the paths that call for the replacement. If they are all part of the name, it has a new one. */
function mayKeepName(edit: Edit, because: readonly string[]): boolean {
  const names = naming(edit);
  if (!names || names.some((name) => compare(edit, [name]).certain)) return false;
  return edit.recreate === true || because.some((path) => !names.includes(path));
}

/** A retained copy goes on holding its name. */
export function refuseRetainedName(edit: Edit, because: readonly string[]): void {
  const names = naming(edit);
  if (fateOnReplacement(edit.declaration) !== 'retain' || !names?.every((name) => compare(edit, [name]).same)) return;
  const cause = edit.recreate ? '--recreate' : `changing ${because.join(' and ')}`;
  const { identity } = edit.provider;
  const name = identity.by === 'name' ? identity.property : undefined;
  const otherwise = 'set its removal policy to DESTROY, so that the old one is deleted first.';
  throw new CrowflyError({
    code: 'replacement-keeps-name',
    summary: `${cause} needs a new resource, but the old one is to be retained and holds the ${name ? 'name' : 'place'}`,
    detail: name && `${name} is ${JSON.stringify(edit.after[name])} for both.`,
    next: name ? `change ${name} too, or ${otherwise}` : otherwise,
  });
}

export function mustGoFirst(edit: Edit): boolean {
  const { deleteFirstWhenSame, holdsExclusively: held } = edit.provider;
  const mayStay = (name: string) => !compare(edit, [name]).certain;
  return (
    (held !== undefined && edit.before[held] !== undefined && mayStay(held)) ||
    (deleteFirstWhenSame?.every(mayStay) ?? false)
  );
}

/** Whether an edit replaces the resource. Planning and applying both ask here, the second time with all values known. */
export function replacementFor(edit: Edit): Replacement | undefined {
  const { schema, provider, recreate } = edit;
  if (!recreate) refuseImmutableChanges(edit);
  const excused = [...(provider.updatable ?? []), ...(provider.immutable ?? [])];
  const paths = [
    ...schema.createOnly.filter(([name = '']) => !excused.includes(name)),
    ...(provider.replacedBy ?? []).map((path) => path.split('.')),
  ];
  const causes = paths.map((path) => compare(edit, path)).filter(({ same }) => !same);
  const oldCopy = fateOnReplacement(edit.declaration);
  const goesFirst = (because: readonly string[]) => mustGoFirst(edit) || mayKeepName(edit, because);
  if (causes.length === 0 && !recreate) {
    const { mayBeReplacedBy = [] } = provider;
    const suspects = mayBeReplacedBy === 'any' ? keysOfBoth(edit.before, edit.after) : mayBeReplacedBy;
    const edited = suspects.filter((name) => !compare(edit, [name]).same);
    if (edited.length === 0) return undefined;
    return { because: edited, certain: false, conditional: true, deleteFirst: goesFirst(edited), oldCopy };
  }
  const because = causes.map(({ path }) => path);
  const certain = recreate === true || causes.some((cause) => cause.certain);
  if (certain) refuseRetainedName(edit, because);
  return { because, certain, deleteFirst: goesFirst(because), oldCopy, ...(recreate && { forced: true }) };
}
