import { throwIfAny } from '../../core/errors.ts';
import { didYouMean } from '../../core/nearest.ts';
import type { ResourceProvider } from '../../core/resource-provider.ts';
import type { ResourceSchema } from '../../schema/resource-schema.ts';
import { malformed } from './validate.ts';

/** The engine deals with these itself. */
const RESERVED = ['AWS::CloudFormation::Stack', 'AWS::CloudFormation::CustomResource', 'AWS::CDK::Metadata'];

function declaredSchema({ type, properties = {}, attributes = {} }: ResourceProvider): ResourceSchema {
  const declared = Object.entries(properties);
  return {
    type,
    properties: {
      members: Object.fromEntries(declared.map(([name, property]) => [name, property.type])),
      required: declared.filter(([, { required }]) => required).map(([name]) => name),
    },
    definitions: {},
    attributes: Object.fromEntries(Object.keys(attributes).map((name) => [name, 'json'])),
    identifier: [],
    createOnly: [],
    conditionallyCreateOnly: [],
    readOnly: [],
    writeOnly: [],
    deleteFirst: false,
    stateful: false,
    provisionable: false,
  };
}

function unknownNames(member: string, names: readonly string[], known: object): string[] {
  return names
    .filter((name) => !Object.hasOwn(known, name))
    .map((name) => `${member} names ${name}, which the type does not have. ${didYouMean(name, Object.keys(known))}`)
    .map((fault) => fault.replace(/\.? $/, ''));
}

function faultsOf(provider: ResourceProvider, schema: ResourceSchema, isBuilt: boolean): string[] {
  const { type, properties, attributes = {}, name, replacedBy = [], sensitive = [] } = provider;
  if (RESERVED.includes(type)) return ['this type cannot have one'];
  if (isBuilt && properties) return ['properties must be left out, since the type has a schema'];
  if (!isBuilt && !properties) return ['properties is missing, and crowfly has no schema for the type'];
  const { members } = schema.properties;
  return [
    ...unknownNames('attributes', Object.keys(attributes), schema.attributes),
    ...unknownNames('name.property', name ? [name.property] : [], members),
    ...unknownNames('replacedBy', replacedBy, members),
    ...unknownNames('sensitive', sensitive, members),
  ];
}

/** `built` is the schema that crowfly has for the type, if it has one. `at` says where the provider was registered. */
export function schemaFor(provider: ResourceProvider, built: ResourceSchema | undefined, at: string): ResourceSchema {
  const schema = built ?? declaredSchema(provider);
  throwIfAny(faultsOf(provider, schema, built !== undefined).map((fault) => malformed(provider.type, at, fault)));
  return { ...schema, stateful: provider.stateful ?? schema.stateful };
}
