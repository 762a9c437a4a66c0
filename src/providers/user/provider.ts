// Puts the public contract behind the engine's own.
import { CrowflyError, messageOf } from '../../core/errors.ts';
import { type JsonObject, mapValues } from '../../core/json.ts';
import type { CreatedResource, ProviderContext, ResourceProvider } from '../../core/resource-provider.ts';
import type { Traits } from '../../core/traits.ts';
import type { ResourceSchema } from '../../schema/resource-schema.ts';
import type { Creation, Existing, Physical, Provider, ResourceContext } from '../provider.ts';
import { checkResult, type Operation } from './validate.ts';

const WRITES: readonly Operation[] = ['create', 'update', 'delete'];

function traitsOf({ type, name, attributes = {}, replacedBy = [], sensitive }: ResourceProvider): Traits {
  const generated = name?.maxLength ? { maxLength: name.maxLength, lowerCase: name.lowerCase } : undefined;
  return {
    type,
    userProvider: true,
    identity: name ? { by: 'name', property: name.property, generated } : { by: 'assignment' },
    ref: 'ready',
    attributes: mapValues(
      attributes,
      (kind) => ({ from: 'ready', changesWith: kind === 'fixed' ? [] : 'any' }) as const,
    ),
    needsReady: true,
    replacedBy: name ? [name.property, ...replacedBy] : replacedBy,
    sensitive,
  };
}

// Copies, since the originals are the engine's records.
const toCreate = ({ properties, name, token }: Creation<JsonObject>) => structuredClone({ properties, name, token });
const existing = ({ id, properties, attributes }: Existing<JsonObject>) =>
  structuredClone({ id, properties, attributes });

const physical = ({ id, ref = id, attributes = {} }: CreatedResource): Physical => ({ id, ref, attributes });

function callsTo(type: string) {
  return async <Result>(
    operation: Operation,
    { aws, environment: { account, region, partition }, site }: ResourceContext,
    work: (context: ProviderContext) => Promise<Result>,
  ): Promise<Result> => {
    const result = await aws.lend({ writes: WRITES.includes(operation) }, async (access) => {
      try {
        return await work({ ...access, account, region, partition, warn: (message) => site.warn(message) });
      } catch (cause) {
        access.signal.throwIfAborted();
        const summary = `the provider for ${type} failed to ${operation} it: ${messageOf(cause)}`;
        throw new CrowflyError({ code: 'provider-failed', summary }, { cause });
      }
    });
    checkResult(type, operation, result);
    return result;
  };
}

const noSnapshot = (type: string) =>
  new CrowflyError({
    code: 'no-final-snapshot',
    summary: `its policy asks for a final snapshot, which the provider for ${type} cannot take`,
    next: 'take one yourself, then pass --skip-final-snapshot.',
  });

export function userProvider(own: ResourceProvider, schema: ResourceSchema): Provider {
  const call = callsTo(own.type);
  const properties = Object.keys(schema.properties.members);
  const settle: Provider['settle'] = async (resource) => {
    const progress = await call('settle', resource, async (context) =>
      own.settle?.({ ...context, ...existing(resource) }),
    );
    return progress?.attributes;
  };
  return {
    ...traitsOf(own),
    createdWith: properties,
    reconciled: properties,
    ...(own.settle && { settle }),
    create: async (creation) =>
      physical(await call('create', creation, (context) => own.create({ ...context, ...toCreate(creation) }))),
    async find(creation) {
      const found = await call('find', creation, (context) => own.find({ ...context, ...toCreate(creation) }));
      return found && physical(found);
    },
    async reconcile(change) {
      const request = { ...existing(change), previous: structuredClone(change.previous) as JsonObject };
      const progress = await call('update', change, (context) => own.update({ ...context, ...request }));
      return { attributes: progress?.attributes };
    },
    async read(resource) {
      const seen = await call('read', resource, (context) => own.read({ ...context, ...existing(resource) }));
      const { id, ref, attributes } = resource;
      return seen && { id, ref, attributes: { ...attributes, ...seen.attributes }, properties: seen.properties };
    },
    async delete(resource) {
      if (resource.finalSnapshot) throw noSnapshot(own.type);
      await call('delete', resource, (context) => own.delete({ ...context, ...existing(resource) }));
    },
    // The contract has no listing: only what is in state is known.
    list: async () => [],
  };
}
