// Writes a resource schema as TypeScript types, for its provider.
import type { ResourceSchema, Shape, Structure } from '../../src/schema/resource-schema.ts';

const SCALARS = { string: 'string', integer: 'number', number: 'number', boolean: 'boolean', json: 'Json' };

/** For `AWS::SQS::Queue`: `Queue` (the properties), `Queue_Tag` (a definition) and `QueueAttribute`. */
export function typeDeclarations(schema: ResourceSchema): string {
  const resource = schema.type.split('::').at(-1) ?? schema.type;

  function typeOf(shape: Shape): string {
    if (typeof shape === 'string') return SCALARS[shape];
    if ('list' in shape) return `Array<${typeOf(shape.list)}>`;
    if ('map' in shape) return `{ [key: string]: ${typeOf(shape.map)} }`;
    return 'ref' in shape ? `${resource}_${shape.ref}` : shape.anyOf.map(typeOf).join(' | ');
  }

  function declare(name: string, { members, required }: Structure): string {
    const lines = Object.entries(members).map(
      ([member, shape]) => `  ${JSON.stringify(member)}${required.includes(member) ? '' : '?'}: ${typeOf(shape)};\n`,
    );
    return `export type ${name} = {\n${lines.join('')}};\n`;
  }

  const attributes = Object.keys(schema.attributes).map((name) => JSON.stringify(name));
  return [
    declare(resource, schema.properties),
    ...Object.entries(schema.definitions).map(([name, structure]) => declare(`${resource}_${name}`, structure)),
    `export type ${resource}Attribute = ${attributes.join(' | ') || 'never'};\n`,
  ].join('');
}
