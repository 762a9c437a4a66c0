import { type JsonObject, sameJson } from '../../core/json.ts';
import { identify } from '../../providers/cloud-control/model.ts';
import { readOnlyPaths } from '../../schema/resource-schema.ts';
import { withAttributes } from './attributes.ts';
import { alreadyExists, type Handler, type Scope } from './handler.ts';
import { identifierOf, valueAt, withValues } from './model.ts';

/** What a type does beyond being remembered. Each step gives the attributes that it decides. */
export interface Behaviour {
  create?(properties: JsonObject, scope: Scope): Promise<Partial<JsonObject>>;
  update?(previous: JsonObject, wanted: JsonObject, scope: Scope): Promise<Partial<JsonObject>>;
  delete?(id: string, scope: Scope): Promise<unknown>;
}

/** For a type with no direct provider: its resources live in the sandbox's memory. */
export function rememberingHandler(scope: Scope, behaviour: Behaviour = {}): Handler {
  const { schema, environment, models } = scope;
  const chosen = schema.identifier.filter((part) => Object.hasOwn(schema.properties.members, part));
  const isNamed = schema.name !== undefined && chosen.includes(schema.name.property);
  const sameName = (a: JsonObject, b: JsonObject) => isNamed && chosen.every((part) => sameJson(a[part], b[part]));
  return {
    async create(properties, identified) {
      const decided = (await behaviour.create?.(properties, scope)) ?? {};
      const model = withAttributes(schema, environment, withValues(properties, decided));
      const id = identifierOf(schema, model) ?? '';
      const [taken] = [...models].find(([otherId, other]) => otherId === id || sameName(other, model)) ?? [];
      if (taken !== undefined) throw alreadyExists(schema.type, taken);
      models.set(id, model);
      identified(id);
    },
    read: async (id) => models.get(id),
    async physical(id, declared) {
      const model = models.get(id);
      return model && identify(schema, id, model, declared);
    },
    async update(id, previous, wanted) {
      const decided = await behaviour.update?.(previous, wanted, scope);
      const lasting = [...readOnlyPaths(schema).map((path) => path.join('.')), ...schema.identifier];
      const kept = lasting
        .filter((path) => !path.includes('*'))
        .map((path) => [path, valueAt(previous, path)] as const);
      models.set(id, withValues(wanted, { ...Object.fromEntries(kept), ...decided }));
    },
    async delete(id) {
      await behaviour.delete?.(id, scope);
      models.delete(id);
    },
    list: async () => [...models.keys()],
  };
}
