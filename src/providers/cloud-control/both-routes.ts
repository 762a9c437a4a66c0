import { isObject, type Json, type JsonObject, keysOfBoth, mapValues, own, sameJson } from '../../core/json.ts';
import { valuesAt } from '../../core/property-paths.ts';
import type { ResourceSchema, Shape } from '../../schema/resource-schema.ts';
import type { Provider } from '../provider.ts';
import { cloudControlCalls } from './provider.ts';

function hasNewerMember(known: ResourceSchema, shape: Shape | undefined, value: Json | undefined): boolean {
  if (value === undefined || shape === undefined) return value !== undefined;
  if (typeof shape === 'string' || 'anyOf' in shape || typeof value !== 'object' || value === null) return false;
  const shapeAt = (key: string) => {
    if ('ref' in shape) return own(own(known.definitions, shape.ref)?.members, key);
    return 'list' in shape ? shape.list : shape.map;
  };
  return ('ref' in shape && !isObject(value) ? [] : Object.entries(value)).some(([key, item]) =>
    hasNewerMember(known, shapeAt(key), item),
  );
}

/**
 * A direct provider, with Cloud Control for the properties that it cannot set. The two share one identity, so the
 * route is chosen call by call. `known` is the schema that the provider was built for; `schema` may be newer.
 */
export function withCloudControl(direct: Provider, known: ResourceSchema, schema: ResourceSchema): Provider {
  const handler = cloudControlCalls(schema, direct.identity);
  const paths = (direct.viaCloudControl ?? []).map((path) => path.split('.'));
  const needsHandler = (properties: Partial<JsonObject>, name: string) =>
    paths.some((path) => path[0] === name && valuesAt(properties[name], path.slice(1)).length > 0) ||
    hasNewerMember(known, own(known.properties.members, name), properties[name]);
  const usesHandler = (properties: JsonObject) =>
    Object.keys(properties).some((name) => needsHandler(properties, name));
  const late = { from: 'ready', changesWith: 'any' } as const;

  return {
    ...direct,
    viaCloudControl: undefined,
    attributes: {
      ...mapValues(schema.attributes, () => late),
      ...mapValues(direct.attributes, (traits) => (traits === 'cloud-control' ? late : traits)),
    },
    byHandler: (properties) => usesHandler(properties) || direct.byHandler?.(properties) === true,
    async create(creation) {
      if (!usesHandler(creation.properties)) return direct.create(creation);
      const made = await handler.create(creation);
      // The direct provider's `Ref` and attributes are the ones that dependents would have had.
      const read = await direct.read({ ...creation, ...made });
      return { ...made, ref: read?.ref ?? made.ref, attributes: { ...made.attributes, ...read?.attributes } };
    },
    resume: async (creation) =>
      usesHandler(creation.properties) ? handler.resume(creation) : direct.resume?.(creation),
    async reconcile(change) {
      const { previous, properties } = change;
      const edited = keysOfBoth(previous, properties).filter((name) => !sameJson(previous[name], properties[name]));
      if (!edited.some((name) => needsHandler(previous, name) || needsHandler(properties, name)))
        return direct.reconcile(change);
      const { attributes } = await handler.reconcile(change);
      const shown = Object.entries(attributes ?? {}).filter(([, value]) => value !== undefined);
      return { attributes: { ...Object.fromEntries(shown), ...(await direct.read(change))?.attributes }, ready: true };
    },
    // The handler may have made more than the direct provider knows how to remove, but takes no snapshot.
    delete: (resource) =>
      (usesHandler(resource.properties) && !resource.finalSnapshot ? handler : direct).delete(resource),
  };
}
