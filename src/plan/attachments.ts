// What lives on a resource goes with it. A successor under the same name reads the same, so no property would show that.
import { CrowflyError } from '../core/errors.ts';
import { own, stringsIn } from '../core/json.ts';
import type { Replacement } from '../core/plan.ts';
import { fateOnReplacement, possibleProperties, type ResourceRecord } from '../core/stack-state.ts';
import { serviceKey } from '../schema/resource-schema.ts';
import type { PlannedResource } from './planned.ts';

type Placed = Pick<PlannedResource, 'schema' | 'provider' | 'record'>;
type Subject = Placed & Pick<PlannedResource, 'declaration' | 'reads'>;

/** CDK's own handlers that work on one resource. Other handlers get no Delete that their template did not ask for. */
const HELPER_TARGETS: Readonly<Record<string, string>> = {
  'Custom::S3AutoDeleteObjects': 'BucketName',
  'Custom::S3BucketNotifications': 'BucketName',
  'Custom::CDKBucketDeployment': 'DestinationBucketName',
  'Custom::ECRAutoDeleteImages': 'RepositoryName',
};

/** The texts by which other resources name this one. */
export function namesFor({ id, ref, attributes }: ResourceRecord): string[] {
  const addresses = Object.entries(attributes).filter(([name]) => /(Arn|Name|Url)$/i.test(name));
  return [id, ref, ...stringsIn(addresses.map(([, value]) => value))];
}

/** The properties that say where the subject is: those of its identity, and its fixed references within its service. */
function anchors({ schema, provider }: Placed, hostType: string): readonly string[] {
  const { identity, deleteFirstWhenSame = [], updatable = [] } = provider;
  const fixed = schema.createOnly.flatMap(([name = '']) => (updatable.includes(name) ? [] : name));
  return [
    ...(identity.by === 'name' || identity.by === 'place' ? (identity.within ?? []) : []),
    ...deleteFirstWhenSame,
    ...(serviceKey(schema.type) === serviceKey(hostType) ? fixed : []),
    ...[own(HELPER_TARGETS, schema.type) ?? []].flat(),
  ];
}

export function livesOn(subject: Placed, host: ResourceRecord): boolean {
  const versions = subject.record ? possibleProperties(subject.record) : [];
  const places = stringsIn(anchors(subject, host.type).flatMap((name) => versions.map((had) => had[name] ?? null)));
  // What follows a colon is a qualifier, such as a function's alias.
  return namesFor(host).some((name) => places.some((place) => place === name || place.startsWith(`${name}:`)));
}

/** The resources that the subject lives on, and that may be deleted before their successors are made. */
export function departingHosts(subject: Subject): PlannedResource[] {
  return [...new Set(subject.reads.map(({ target }) => target))].filter(
    ({ record, replacement }) =>
      record && replacement?.deleteFirst && replacement.oldCopy === 'delete' && livesOn(subject, record),
  );
}

export const cannotOutliveHost = (at: string, host: string) =>
  new CrowflyError({
    code: 'retained-attachment',
    summary: `its policy is to retain the old one, but that cannot outlast ${host}, which is deleted first`,
    at,
    next: `give ${host} a new name, or set this resource's UpdateReplacePolicy to Delete or Snapshot.`,
  });

/** The subject's replacement, if a host's makes one necessary. `planned` is what its own edits call for. */
export function replacementWithHosts(subject: Subject, planned: Replacement | undefined): Replacement | undefined {
  const hosts = departingHosts(subject);
  if (hosts.length === 0) return undefined;
  const sure = hosts.find(({ replacement }) => replacement?.certain);
  // A policy cannot keep an attachment whose place is gone, but data is never deleted against one.
  const oldCopy = subject.schema.stateful ? fateOnReplacement(subject.declaration) : 'delete';
  if (sure && oldCopy === 'retain') throw cannotOutliveHost(subject.declaration.path, sure.declaration.path);
  return {
    ...planned,
    because: planned?.certain ? planned.because : [],
    attachedTo: hosts.map(({ declaration }) => declaration.path),
    certain: sure !== undefined || planned?.certain === true,
    conditional: sure ? undefined : planned?.conditional,
    deleteFirst: true,
    oldCopy,
  };
}
