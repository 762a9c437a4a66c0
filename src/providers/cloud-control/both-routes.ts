import { pick, unique } from '../../core/collections.ts';
import { isObject, type Json, type JsonObject, mapValues, own, sameJson } from '../../core/json.ts';
import { valuesAt } from '../../core/property-paths.ts';
import type { ResourceSchema, Shape } from '../../schema/resource-schema.ts';
import type { Creation, Existing, Physical, Provider } from '../provider.ts';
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

/** Only the handler can show a property that only it can set. */
async function readBothWays(
  direct: Provider,
  handler: Pick<Provider, 'read'>,
  resource: Existing<JsonObject>,
  needsHandler: (properties: Partial<JsonObject>) => boolean,
): ReturnType<Provider['read']> {
  const live = await direct.read(resource);
  if (!live || !needsHandler(resource.properties)) return live;
  const model = await handler.read(resource);
  const names = Object.keys(resource.properties).filter(
    (name) => live.properties[name] === undefined || needsHandler(pick(resource.properties, [name])),
  );
  return model && { ...live, properties: { ...live.properties, ...pick(model.properties, names) } };
}

/**
 * A direct provider, with Cloud Control for the properties that it cannot set. The two share one identity, so the
 * route is chosen call by call. `known` is the schema that the provider was built for; `schema` may be newer.
 */
export function withCloudControl(direct: Provider, known: ResourceSchema, schema: ResourceSchema): Provider {
  const handler = cloudControlCalls(schema, direct.identity);
  const paths = (direct.viaCloudControl ?? []).map((path) => path.split('.'));
  const usesHandler = (properties: Partial<JsonObject>) =>
    direct.needsCloudControl?.(properties) === true ||
    paths.some(([name = '', ...deeper]) => valuesAt(properties[name], deeper).length > 0) ||
    Object.entries(properties).some(([name, value]) =>
      hasNewerMember(known, own(known.properties.members, name), value),
    );
  const isSource = (name: string) => direct.sources?.includes(name) === true;
  const staysWithHandler = (properties: Partial<JsonObject>) =>
    usesHandler(Object.fromEntries(Object.entries(properties).filter(([name]) => !isSource(name))));
  const isHandlers = (name: string) => direct.viaCloudControl?.includes(name) || !own(known.properties.members, name);
  const isDirect = (attribute: string) => typeof own(direct.attributes, attribute) === 'object';
  const late = { from: 'ready', changesWith: 'any' } as const;
  /** The direct provider's `Ref` and attributes are the ones that dependents would have had. */
  async function asDirect<Made extends Physical>(creation: Creation<JsonObject>, made: Made): Promise<Made> {
    const read = await direct.read({ ...creation, ...made });
    return { ...made, ref: read?.ref ?? made.ref, attributes: { ...made.attributes, ...read?.attributes } };
  }

  return {
    ...direct,
    viaCloudControl: undefined,
    attributes: {
      ...mapValues(schema.attributes, () => late),
      ...mapValues(direct.attributes, (traits) => (traits === 'cloud-control' ? late : traits)),
    },
    mayBeReplacedBy:
      direct.mayBeReplacedBy === 'any'
        ? 'any'
        : unique([...(direct.mayBeReplacedBy ?? []), ...schema.conditionallyCreateOnly.filter(isHandlers)]),
    byHandler: (properties) => usesHandler(properties) || direct.byHandler?.(properties) === true,
    create: async (creation) =>
      usesHandler(creation.properties) ? asDirect(creation, await handler.create(creation)) : direct.create(creation),
    async resume(creation) {
      if (!usesHandler(creation.properties)) return direct.resume?.(creation);
      const made = await handler.resume(creation);
      return made && asDirect(creation, made);
    },
    read: (resource) => readBothWays(direct, handler, resource, staysWithHandler),
    async reconcile(change) {
      const { previous, properties } = change;
      // Even for an edit to another property: many update calls reset whatever they leave out.
      if (!staysWithHandler(previous) && !staysWithHandler(properties)) return direct.reconcile(change);
      for (const member of direct.updatePolicies?.filter((name) => change.site.updatePolicy?.[name]) ?? [])
        change.site.warn(`Its UpdatePolicy ${member} is not carried out: this update goes through Cloud Control`);
      // The handler holds these to be create-only, and only the direct provider knows what must change before them.
      if (direct.updatable?.some((name) => !sameJson(previous[name], properties[name]))) await direct.reconcile(change);
      const { attributes = {} } = await handler.reconcile(change);
      const shown = Object.entries(attributes).filter(([name, value]) => value !== undefined || !isDirect(name));
      return { attributes: { ...Object.fromEntries(shown), ...(await direct.read(change))?.attributes }, ready: true };
    },
    delete(resource) {
      // The handler may have made more than the direct provider can remove, but it is told nothing except the id.
      const steered =
        resource.finalSnapshot !== undefined || direct.options?.some((name) => resource.properties[name] !== undefined);
      return (staysWithHandler(resource.properties) && !steered ? handler : direct).delete(resource);
    },
  };
}
