import { HOUR, MINUTE, SECOND } from '../../core/clock.ts';
import { mapValues } from '../../core/json.ts';
import type { AttributeTraits, Identity } from '../../core/traits.ts';
import type { ResourceSchema } from '../../schema/resource-schema.ts';
import type { Provider } from '../provider.ts';
import { secretPaths } from './secret-paths.ts';

const isSettable = ({ properties }: ResourceSchema, name: string) => Object.hasOwn(properties.members, name);

function identityOf(schema: ResourceSchema): Identity {
  const { identifier, name } = schema;
  const chosen = identifier.length > 0 && identifier.every((part) => isSettable(schema, part));
  const last = identifier.at(-1);
  if (!chosen || last === undefined) return { by: 'assignment', property: name?.property, generated: name };
  const property = name && identifier.includes(name.property) ? name.property : last;
  const within = identifier.filter((part) => part !== property);
  return { by: 'name', property, within, generated: property === name?.property ? name : undefined };
}

/** The calls of a type that Cloud Control serves. The SDK's client loads with the first of them. */
export function cloudControlCalls(schema: ResourceSchema, identity: Identity) {
  const operations = async () => new (await import('./operations.ts')).Operations(schema, identity);
  return {
    create: async (creation) => (await operations()).create(creation),
    resume: async (creation) => (await operations()).resume(creation),
    reconcile: async (change) => (await operations()).reconcile(change),
    read: async (resource) => (await operations()).read(resource),
    find: async (creation) => (await operations()).find(creation),
    list: async (context) => (await operations()).list(context),
    async delete(resource) {
      if (resource.finalSnapshot) await (await import('./snapshots.ts')).takeFinalSnapshot(schema.type, resource);
      await (await operations()).delete(resource);
    },
  } satisfies Partial<Provider>;
}

/** A handler reports only when the resource is ready, so accepted and ready are one moment. */
export function cloudControlProvider(schema: ResourceSchema): Provider {
  const { type, identifier, refIdentifier = [] } = schema;
  const noun = type.split('::').at(-1);
  const isFixed = (name: string) =>
    identifier.includes(name) || schema.createOnly.some((path) => path.join('.') === name);
  // Such as an ARN that ends in a revision.
  const refChanges = !refIdentifier.every(isFixed);
  const isStable = (name: string) =>
    isFixed(name) || (!refChanges && new RegExp(`^(${noun})?(Arn|Id)$`, 'i').test(name));
  const traitsOf = (name: string): AttributeTraits => ({ from: 'ready', changesWith: isStable(name) ? [] : 'any' });
  const identity = identityOf(schema);
  const properties = Object.keys(schema.properties.members);
  return {
    type,
    identity,
    ref: 'ready',
    refChanges,
    attributes: mapValues(schema.attributes, (_, name) => traitsOf(name)),
    needsReady: true,
    readyAfter: 5 * SECOND,
    timeout: 2 * HOUR,
    warnAfter: 15 * MINUTE,
    mayBeReplacedBy: schema.conditionallyCreateOnly,
    deleteFirstWhenSame: schema.deleteFirst ? [] : undefined,
    sensitive: secretPaths(schema),
    createdWith: properties,
    reconciled: properties,
    byHandler: () => true,
    ...cloudControlCalls(schema, identity),
  };
}
