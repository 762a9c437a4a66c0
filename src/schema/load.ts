import { own } from '../core/json.ts';
import { SERVICES } from './generated/index.ts';
import { type ResourceSchema, serviceKey } from './resource-schema.ts';

/** The schemas of every type in the services that `types` belong to. */
export async function loadSchemas(types: Iterable<string>): Promise<Map<string, ResourceSchema>> {
  const services = new Set([...types].map(serviceKey));
  const modules = await Promise.all([...services].flatMap((service) => own(SERVICES, service)?.() ?? []));
  const schemas = modules.flatMap((module) => JSON.parse(module.default) as ResourceSchema[]);
  return new Map(schemas.map((schema) => [schema.type, schema]));
}
