import { mapValues } from '../../core/json.ts';
import { pointerTo } from '../../schema/registry.ts';
import { readOnlyPaths, type ResourceSchema, type Shape, type Structure } from '../../schema/resource-schema.ts';

/** It has no update handler. */
export const isImmutable = ({ properties, createOnly }: ResourceSchema) =>
  Object.keys(properties.members).every((name) => createOnly.some((path) => path.join('.') === name));

function nodeOf(shape: Shape): object {
  if (typeof shape === 'string') return { type: shape === 'json' ? ['object', 'string'] : shape };
  if ('ref' in shape) return { $ref: `#/definitions/${shape.ref}` };
  if ('list' in shape) return { type: 'array', items: nodeOf(shape.list) };
  if ('anyOf' in shape) return { anyOf: shape.anyOf.map(nodeOf) };
  return { type: 'object', patternProperties: { '.*': nodeOf(shape.map) }, additionalProperties: false };
}

const objectOf = ({ members, required }: Structure) => ({
  type: 'object',
  properties: mapValues(members, nodeOf),
  required,
  additionalProperties: false,
});

/** In the format of CloudFormation's registry. */
export function documentOf(schema: ResourceSchema): object {
  const { properties, attributes, tags } = schema;
  const readOnly = readOnlyPaths(schema);
  const assigned = readOnly.map(
    ([name = '', inner]) => [name, attributes[name] ?? (inner ? 'json' : 'string')] as const,
  );
  const operations = ['create', 'read', ...(isImmutable(schema) ? [] : ['update']), 'delete', 'list'];
  return {
    typeName: schema.type,
    ...objectOf({ ...properties, members: { ...Object.fromEntries(assigned), ...properties.members } }),
    definitions: mapValues(schema.definitions, objectOf),
    primaryIdentifier: schema.identifier.map((name) => pointerTo(name.split('.'))),
    createOnlyProperties: schema.createOnly.map(pointerTo),
    conditionalCreateOnlyProperties: schema.conditionallyCreateOnly.map((name) => pointerTo([name])),
    readOnlyProperties: readOnly.map(pointerTo),
    writeOnlyProperties: schema.writeOnly.map(pointerTo),
    replacementStrategy: schema.deleteFirst ? 'delete_then_create' : 'create_then_delete',
    tagging: { taggable: tags !== undefined, tagProperty: tags && pointerTo([tags.property]) },
    handlers: schema.provisionable
      ? Object.fromEntries(operations.map((name) => [name, { permissions: [] }]))
      : undefined,
  };
}
