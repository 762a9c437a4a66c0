import type { ResourceSchema } from '../schema/resource-schema.ts';
import type { Provider } from './provider.ts';

/** The properties that a provider would lose: at creation, or when they change. The build allows none. */
export function coverageGaps(provider: Provider, schema: ResourceSchema): string[] {
  const {
    createdWith,
    reconciled,
    options = [],
    viaCloudControl = [],
    replacedBy = [],
    immutable = [],
    updatable = [],
  } = provider;
  const replacing = schema.createOnly.filter((path) => path.length === 1).flat();
  const fixed = [...replacing.filter((name) => !updatable.includes(name)), ...replacedBy, ...immutable];
  return Object.keys(schema.properties.members).flatMap((name) => {
    if (viaCloudControl.includes(name) || options.includes(name) || reconciled.includes(name)) return [];
    if (!createdWith.includes(name)) return `${schema.type} ${name} is neither handled nor declared viaCloudControl`;
    return fixed.includes(name) ? [] : `${schema.type} ${name} can change, but no facet applies the change`;
  });
}
