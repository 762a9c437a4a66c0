// Reduces the AWS service specification to the facts that crowfly uses.
import type { PropertyType, Resource, ResourceProperties, SpecDatabase } from '@aws-cdk/service-spec-types';
import { mapValues } from '../../src/core/json.ts';
import type { ResourceSchema, Shape, Structure } from '../../src/schema/resource-schema.ts';

const TAG: Structure = { members: { Key: 'string', Value: 'string' }, required: ['Key'] };
const TAG_SHAPES = { standard: 'list', map: 'map', asg: 'auto-scaling' } as const;
const STATEFUL_BUT_UNMARKED = new Set(['AWS::ECR::Repository']);

export function extractSchema(database: SpecDatabase, resource: Resource): ResourceSchema {
  const definitions: Record<string, Structure> = {};
  const names = new Map<string, string>();

  function define(id: string, name: string, build: () => Structure): Shape {
    let unique = names.get(id);
    if (!unique) {
      for (unique = name; [...names.values()].includes(unique);) unique += '_';
      names.set(id, unique);
      definitions[unique] = build();
    }
    return { ref: unique };
  }

  function shapeOf(type: PropertyType): Shape {
    switch (type.type) {
      case 'date-time':
        return 'string';
      case 'null':
        return 'json';
      case 'tag':
        return define('tag', 'Tag', () => TAG);
      case 'array':
        return { list: shapeOf(type.element) };
      case 'map':
        return { map: shapeOf(type.element) };
      case 'union':
        return { anyOf: type.types.map(shapeOf) };
      case 'ref': {
        const definition = database.get('typeDefinition', type.reference.$ref);
        return define(definition.$id, definition.name, () => structureOf(definition.properties));
      }
      default:
        return type.type;
    }
  }

  function structureOf(properties: ResourceProperties): Structure {
    return {
      members: mapValues(properties, (property) => shapeOf(property.type)),
      required: Object.keys(properties).filter((name) => properties[name]?.required),
    };
  }

  const { cloudFormationType: type, tagInformation: tags } = resource;
  const replacing = Object.entries(resource.properties).filter(
    ([, { causesReplacement }]) => causesReplacement === 'yes',
  );
  return {
    type,
    properties: structureOf(resource.properties),
    attributes: mapValues(resource.attributes, (attribute) => shapeOf(attribute.type)),
    definitions,
    createOnly: [...replacing.map(([name]) => [name]), ...(resource.additionalReplacementProperties ?? [])],
    tags: tags && { property: tags.tagPropertyName, shape: TAG_SHAPES[tags.variant] },
    stateful: resource.isStateful === true || STATEFUL_BUT_UNMARKED.has(type),
  };
}
