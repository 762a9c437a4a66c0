import { CrowflyError } from '../core/errors.ts';
import { own, sameJson } from '../core/json.ts';
import {
  fateOnReplacement,
  isUnfinished,
  latestProperties,
  possibleProperties,
  type ResourceRecord,
} from '../core/stack-state.ts';
import { Unknown, type Value } from '../core/value.ts';
import { isCustomResource } from '../schema/resource-schema.ts';
import { replacementWithHosts } from './attachments.ts';
import { differences } from './differences.ts';
import type { PlannedResource } from './planned.ts';
import { replacementFor } from './replacement.ts';

type Subject = Pick<
  PlannedResource,
  'schema' | 'provider' | 'declaration' | 'record' | 'wanted' | 'reads' | 'recreate' | 'orphaned'
>;

/** What must happen to one resource, given its record and the properties wanted for it. */
export function decide(subject: Subject): Pick<PlannedResource, 'action' | 'changes' | 'replacement'> {
  const { record, wanted, schema } = subject;
  if (!record) return { action: 'create', changes: [] };
  if (record.type !== schema.type) {
    throw new CrowflyError({
      code: 'type-changed',
      summary: `a resource cannot change its type, from ${record.type} to ${schema.type}`,
      next: 'give the construct a new id.',
    });
  }
  if (subject.orphaned) {
    if (!subject.recreate) return { action: 'none', changes: [] };
    const summary = '--recreate cannot replace a resource that is orphaned';
    throw new CrowflyError({ code: 'orphaned', summary, next: 'manage it again with `crowfly import`.' });
  }
  const before = latestProperties(record);
  if (record.failed) {
    const oldCopy = fateOnReplacement(subject.declaration);
    const replacement = { because: [], failed: true, certain: true, deleteFirst: true, oldCopy };
    return { action: 'replace', changes: differences(before, wanted), replacement };
  }
  if (sameJson(before, wanted) && !subject.recreate)
    return { action: isUnfinished(record) ? 'finish' : 'none', changes: [] };
  const edited = replacementFor({ ...subject, before, after: wanted });
  const replacement = replacementWithHosts(subject, edited) ?? edited;
  return { action: replacement ? 'replace' : 'update', changes: differences(before, wanted), replacement };
}

export function recordedValue(record: ResourceRecord, attribute: string | undefined): Value {
  const value = attribute === undefined ? record.ref : own(record.attributes, attribute);
  if (value !== undefined) return value;
  throw new CrowflyError({
    code: 'attribute-without-value',
    summary: `${record.logicalId} (${record.type}) has no value for ${attribute}`,
    next: isCustomResource(record.type)
      ? 'have its handler return that key in Data.'
      : 'turn on the setting that gives it one, or stop reading it.',
  });
}

/** A resource's `Ref` or attribute once the plan is applied: the recorded one, unless applying could change it. */
export function plannedValue(
  { action, record, wanted, provider, resource }: PlannedResource,
  attribute?: string,
): Value {
  const unknown = new Unknown(attribute === undefined ? resource.logicalId : `${resource.logicalId}.${attribute}`);
  // An unfinished update by a handler may yet give another id.
  if (!record || action === 'replace' || (action !== 'none' && provider.mayBeReplacedBy === 'any')) return unknown;
  if (action === 'none') return recordedValue(record, attribute);
  if (attribute === undefined) return provider.refChanges ? unknown : record.ref;
  const traits = own(provider.attributes, attribute) ?? provider.otherAttributes;
  const causes = typeof traits === 'object' ? (traits.changesWith ?? []) : 'any';
  const edited = (name: string) => possibleProperties(record).some((had) => !sameJson(had[name], wanted[name]));
  const value = own(record.attributes, attribute);
  const unsettled = record.settling && typeof traits === 'object' && traits.from === 'ready';
  return value === undefined || unsettled || causes === 'any' || causes.some(edited) ? unknown : value;
}
