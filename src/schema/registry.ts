// Reads the schemas of CloudFormation's registry: at build time for what the service specification lacks, and at run
// time for a type or a property that is newer than the build.
import { mapValues, own } from '../core/json.ts';
import type { Handling, PropertyPath, ResourceSchema, Shape, Structure } from './resource-schema.ts';

interface Node {
  readonly $ref?: string;
  readonly type?: string | readonly string[];
  readonly items?: Node;
  readonly properties?: Readonly<Record<string, Node>>;
  readonly patternProperties?: Readonly<Record<string, Node>>;
  readonly required?: readonly string[];
  readonly maxLength?: number;
  readonly pattern?: string;
}

export interface RegistrySchema extends Node {
  readonly definitions?: Readonly<Record<string, Node>>;
  readonly primaryIdentifier?: readonly string[];
  readonly createOnlyProperties?: readonly string[];
  readonly conditionalCreateOnlyProperties?: readonly string[];
  readonly readOnlyProperties?: readonly string[];
  readonly writeOnlyProperties?: readonly string[];
  readonly replacementStrategy?: string;
  readonly handlers?: { readonly update?: object };
  readonly tagging?: { readonly taggable?: boolean; readonly tagProperty?: string };
}

/** Where a schema gives no limit: the shortest that services commonly have. */
const SAFE_NAME_LENGTH = 28;
/** Their names must agree with another property. */
const NAMED_BY_HANDLER = new Set(['AWS::Glue::Database', 'AWS::S3Express::DirectoryBucket']);
/** Lower case first: a service that folds a name's case would know the resource by another identifier. */
const NAME_STYLES = [true, false].flatMap((lowerCase) => ['-', '_', ''].map((separator) => ({ lowerCase, separator })));

const pathsOf = (pointers: readonly string[] = []): PropertyPath[] =>
  pointers.map((pointer) => pointer.replace(/^\/properties\//, '').split('/'));

export const pointerTo = (path: PropertyPath) => `/properties/${path.join('/')}`;

function resolved(schema: RegistrySchema, node: Node = {}): Node {
  return node.$ref === undefined ? node : (own(schema.definitions, node.$ref.replace('#/definitions/', '')) ?? {});
}

function allows(pattern: string | undefined, sample: string): boolean {
  try {
    return new RegExp(`^(?:${pattern ?? '.*'})$`).test(sample);
  } catch {
    return false;
  }
}

function namingOf(
  type: string,
  schema: RegistrySchema,
  { members, required }: Structure,
  identifier: readonly string[],
) {
  const noun = type.split('::').at(-1);
  const [only = ''] = identifier.length === 1 ? identifier : [];
  const fixed = pathsOf(schema.createOnlyProperties).map((path) => path.join('.'));
  // A bare `Name` that is no part of the identity may be something else, such as a zone's domain.
  const bare = identifier.includes('Name') || /arn$/i.test(only) ? ['Name'] : [];
  const candidates = [`${noun}Name`, `${noun}Identifier`, ...bare, ...(/(Name|Identifier)$/.test(only) ? [only] : [])];
  const property = candidates.find((name) => fixed.includes(name) && own(members, name) === 'string');
  if (property === undefined || required.includes(property) || NAMED_BY_HANDLER.has(type)) return undefined;
  const { maxLength = SAFE_NAME_LENGTH, pattern } = resolved(schema, own(schema.properties, property));
  const style = NAME_STYLES.find(({ lowerCase, separator }) => {
    const sample = ['Stack', 'Id1', '0AZ9'].join(separator);
    return allows(pattern, lowerCase ? sample.toLowerCase() : sample);
  });
  return style && maxLength > 16 ? { property, maxLength, ...style } : undefined;
}

export function handlingOf(type: string, schema: RegistrySchema, properties: Structure): Handling {
  const identifier = pathsOf(schema.primaryIdentifier).map((path) => path.join('.'));
  return {
    identifier,
    createOnly: pathsOf(schema.createOnlyProperties),
    readOnly: pathsOf(schema.readOnlyProperties),
    writeOnly: pathsOf(schema.writeOnlyProperties),
    deleteFirst: schema.replacementStrategy === 'delete_then_create',
    name: namingOf(type, schema, properties, identifier),
  };
}

/** Whatever JSON Schema can say that a shape cannot is left for Cloud Control to check. */
function shapesOf(schema: RegistrySchema) {
  const definitions: Record<string, Structure> = {};
  const structureOf = ({ properties = {}, required = [] }: Node, name: string): Structure => ({
    members: mapValues(properties, (member, key) => shapeOf(member, `${name}.${key}`)),
    required,
  });
  function shapeOf(written: Node, place: string, around: readonly string[] = []): Shape {
    const node = resolved(schema, written);
    if (node.type === 'string' || node.type === 'integer' || node.type === 'number' || node.type === 'boolean')
      return node.type;
    const name = written.$ref ?? place;
    // A list or a map may hold itself.
    const inner = (item?: Node) =>
      item && !around.includes(name) ? shapeOf(item, `${name}.*`, [...around, name]) : 'json';
    if (node.type === 'array') return { list: inner(node.items) };
    const [entry, ...others] = Object.values(node.patternProperties ?? {});
    if (node.type === 'object' && !node.properties && entry && others.length === 0) return { map: inner(entry) };
    if (!node.properties || Array.isArray(node.type)) return 'json';
    if (!Object.hasOwn(definitions, name)) {
      // Reserved first, since a definition may refer to itself.
      definitions[name] = { members: {}, required: [] };
      definitions[name] = structureOf(node, name);
    }
    return { ref: name };
  }
  return { all: structureOf(schema, ''), definitions };
}

/** `known` is what the build knew of the type, if anything. */
export function fromRegistry(
  type: string,
  schema: RegistrySchema,
  provisionable: boolean,
  known?: ResourceSchema,
): ResourceSchema {
  const { all, definitions } = shapesOf(schema);
  const readOnly = pathsOf(schema.readOnlyProperties).map((path) => path.join('.'));
  const members = Object.fromEntries(Object.entries(all.members).filter(([name]) => !readOnly.includes(name)));
  const properties = { members, required: all.required.filter((name) => !readOnly.includes(name)) };
  const [[tagProperty = 'Tags'] = []] = pathsOf([schema.tagging?.tagProperty ?? 'Tags']);
  const tagShape = schema.tagging?.taggable === false ? undefined : own(members, tagProperty);
  const tags =
    tagShape &&
    ({ property: tagProperty, shape: typeof tagShape === 'object' && 'list' in tagShape ? 'list' : 'map' } as const);
  const attributes = Object.fromEntries(readOnly.map((name) => [name, own(all.members, name) ?? 'json']));
  return {
    type,
    properties,
    definitions,
    ...handlingOf(type, schema, properties),
    // Without an update handler, every change is a replacement.
    ...(schema.handlers && !schema.handlers.update && { createOnly: Object.keys(members).map((name) => [name]) }),
    attributes: { ...known?.attributes, ...attributes },
    conditionallyCreateOnly: pathsOf(schema.conditionalCreateOnlyProperties).flatMap(([name]) => name ?? []),
    refIdentifier: known?.refIdentifier,
    arnTemplate: known?.arnTemplate,
    tags: known?.tags ?? tags,
    stateful: known?.stateful ?? false,
    provisionable,
  };
}
