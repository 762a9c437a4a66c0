// Carries whole shapes between a template and an API that spells the same members in another case.
import { NormalizedSchema } from '@smithy/core/schema';
import type { SchemaRef } from '@smithy/types';
import { SECOND } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import { isObject, mapValues } from '../../core/json.ts';
import { text } from './shapes.ts';

interface Direction {
  /** What to call a member, given its name at the source and, if the API has such a member, the API's name for it. */
  name(source: string, api: string | undefined): string;
  scalar(schema: NormalizedSchema, value: unknown, path: string): unknown;
}

function convert(direction: Direction, schema: NormalizedSchema, value: unknown, path: string): unknown {
  if (value === undefined || value === null) return value;
  const deeper = (step: string | number) => (path ? `${path}.${step}` : String(step));
  if (schema.isListSchema() && Array.isArray(value)) {
    return value.map((item, i) => convert(direction, schema.getValueSchema(), item, deeper(i)));
  }
  if (schema.isMapSchema() && isObject(value)) {
    return mapValues(value, (item, key) => convert(direction, schema.getValueSchema(), item, deeper(key)));
  }
  if (!schema.isStructSchema() || !isObject(value)) return direction.scalar(schema, value, path);
  const members = [...schema.structIterator()];
  const given = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(
    given.map(([key, item]) => {
      const [name, member] =
        members.find(([exact]) => exact === key) ??
        members.find(([other]) => other.toLowerCase() === key.toLowerCase()) ??
        [];
      return [direction.name(key, name), member ? convert(direction, member, item, deeper(key)) : item];
    }),
  );
}

function timestamp(value: unknown, path: string): Date {
  if (value instanceof Date) return value;
  const written = text(value);
  const date = new Date(/^\d+(\.\d+)?$/.test(written) ? Number(written) * SECOND : written);
  if (!Number.isNaN(date.getTime())) return date;
  throw new CrowflyError({
    code: 'invalid-property',
    summary: `${path} is not a time: ${written}`,
    next: 'write it as in 2030-01-31T12:00:00Z, or as seconds since 1970.',
  });
}

const TO_API: Direction = {
  name: (source, api) => api ?? source,
  scalar(schema, value, path) {
    if (schema.isTimestampSchema()) return timestamp(value, path);
    if (schema.isBlobSchema()) return value instanceof Uint8Array ? value : Buffer.from(text(value));
    return schema.isStringSchema() ? text(value) : value;
  },
};

/**
 * A template's value in the shape of one of the SDK's schemas, such as `CreateProjectInput$`. The keys of maps and the
 * contents of documents are the user's, and stay. So does a member that the API lacks, for the AWS layer to refuse.
 * Text becomes a blob as UTF-8, and anything else that the API takes as a string becomes JSON.
 */
export function toApi<Shape>(schema: SchemaRef, value: object): Shape {
  return convert(TO_API, NormalizedSchema.of(schema), value, '') as Shape;
}

function plainScalar(_: NormalizedSchema, value: unknown): unknown {
  if (value instanceof Date) return value.toISOString();
  return value instanceof Uint8Array ? Buffer.from(value).toString() : value;
}

/** The way back. A member gets a capital first letter, unless `spellings` has the template's name, as `BuildSpec`. */
export function fromApi<Shape>(schema: SchemaRef, value: object, spellings: readonly string[] = []): Shape {
  const name = (source: string) =>
    spellings.find((spelling) => spelling.toLowerCase() === source.toLowerCase()) ??
    source.charAt(0).toUpperCase() + source.slice(1);
  return convert({ name, scalar: plainScalar }, NormalizedSchema.of(schema), value, '') as Shape;
}
