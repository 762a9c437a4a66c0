import { type Problem, throwIfAny } from '../core/errors.ts';
import { mapValues, own, setOwn } from '../core/json.ts';
import { didYouMean } from '../core/nearest.ts';
import { holdsSecret } from '../core/secret-text.ts';
import { isValueObject, Unknown, type Value, type ValueObject } from '../core/value.ts';
import type { ResourceSchema, Shape, Structure } from '../schema/resource-schema.ts';
import { dotted, kindOf, type Path } from './faults.ts';
import { readBoolean, readInteger, readNumber, readText } from './scalars.ts';

const SCALARS = {
  string: { name: 'text', read: readText },
  integer: { name: 'an integer', read: readInteger },
  number: { name: 'a number', read: readNumber },
  boolean: { name: 'true or false', read: readBoolean },
} as const;

interface Check {
  readonly schema: ResourceSchema;
  readonly problems: Problem[];
}

function nameOf(shape: Shape): string {
  if (typeof shape === 'string') return shape === 'json' ? 'JSON' : SCALARS[shape].name;
  if ('anyOf' in shape) return [...new Set(shape.anyOf.map(nameOf))].join(' or ');
  return 'list' in shape ? 'a list' : 'an object';
}

/** Never shows the value: by the second check, secrets have been revealed and look like any other text. */
function refuse(shape: Shape, value: Value, path: Path, { schema, problems }: Check): Value {
  const wanted = nameOf(shape);
  const nearMiss = typeof shape === 'string' && typeof value !== 'object';
  problems.push({
    code: 'bad-property',
    summary: `${dotted(path)} of ${schema.type} must be ${wanted}${nearMiss ? '' : `, but is ${kindOf(value)}`}`,
    next: `Set it to ${wanted}.`,
  });
  return value;
}

/** Some schemas require a tag's value, although AWS takes an absent one as empty. */
const isTagValue = (member: string, path: Path, { tags }: ResourceSchema) =>
  member === 'Value' && (path[0] === tags?.property || path.at(-2) === 'Tags');

function checkStructure({ members, required }: Structure, object: ValueObject, path: Path, check: Check): ValueObject {
  const { schema, problems } = check;
  const checked: Record<string, Value> = {};
  for (const key of Object.keys(object)) {
    const value = object[key] as Value;
    const shape = own(members, key);
    if (shape === undefined) {
      problems.push({
        code: 'unknown-property',
        summary: `${schema.type} has no property ${dotted([...path, key])}`,
        next: `${didYouMean(key, Object.keys(members))}Correct its name, or remove it.`,
        unknown: { type: schema.type },
      });
      continue;
    }
    const unset = value === '' && (shape === 'integer' || shape === 'number') && !required.includes(key);
    if (!unset) setOwn(checked, key, coerce(shape, value, [...path, key], check));
  }
  for (const key of required) {
    if (Object.hasOwn(object, key) || isTagValue(key, path, schema)) continue;
    const summary = `${schema.type} needs the property ${dotted([...path, key])}`;
    problems.push({ code: 'missing-property', summary, next: 'Set it.' });
  }
  return checked;
}

function coerceToAny(shape: { anyOf: readonly Shape[] }, value: Value, path: Path, check: Check): Value {
  const trials = shape.anyOf
    .filter((alternative) => alternative !== 'json')
    .map((alternative) => {
      const problems: Problem[] = [];
      return { alternative, problems, result: coerce(alternative, value, path, { ...check, problems }) };
    });
  const fits = trials.filter(({ problems }) => problems.length === 0);
  // A value that already has one of the types keeps it: "007" must not become 7.
  const best = fits.find(({ result }) => result === value) ?? fits[0];
  if (best) return best.result;
  if (shape.anyOf.includes('json')) return value;
  const [closest] = trials
    .filter(({ alternative }) => nameOf(alternative) === kindOf(value))
    .sort((a, b) => a.problems.length - b.problems.length);
  if (!closest) return refuse(shape, value, path, check);
  check.problems.push(...closest.problems);
  return value;
}

function coerce(shape: Shape, value: Value, path: Path, check: Check): Value {
  if (shape === 'json' || value instanceof Unknown) return value;
  if (typeof shape === 'string') {
    const read = SCALARS[shape].read(value);
    if (read !== undefined) return read;
    return typeof value === 'string' && holdsSecret(value) ? value : refuse(shape, value, path, check);
  }
  if ('anyOf' in shape) return coerceToAny(shape, value, path, check);
  if ('list' in shape) {
    if (!Array.isArray(value)) return refuse(shape, value, path, check);
    return value.map((item, i) => coerce(shape.list, item, [...path, i], check));
  }
  if (!isValueObject(value)) return refuse(shape, value, path, check);
  if ('map' in shape) return mapValues(value, (item, key) => coerce(shape.map, item, [...path, key], check));
  const structure = own(check.schema.definitions, shape.ref);
  if (!structure) throw new Error(`The schema of ${check.schema.type} does not define ${shape.ref}`);
  return checkStructure(structure, value, path, check);
}

/**
 * Checks properties against their type's schema, and gives each scalar the type that the schema wants. What is unknown
 * or secret passes, to be checked by another call once it is revealed.
 */
export function checkProperties(schema: ResourceSchema, properties: ValueObject): ValueObject {
  if (schema.open) return checkOpen(schema, properties);
  const problems: Problem[] = [];
  const checked = checkStructure(schema.properties, properties, [], { schema, problems });
  throwIfAny(problems);
  return checked;
}

function asStrings(value: Value): Value {
  if (Array.isArray(value)) return value.map(asStrings);
  if (isValueObject(value)) return mapValues(value, asStrings);
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
}

/** CloudFormation gives a handler every scalar as a string, at any depth, and handlers count on it. */
function checkOpen(schema: ResourceSchema, properties: ValueObject): ValueObject {
  const declared = Object.entries(properties).filter(([name]) => Object.hasOwn(schema.properties.members, name));
  return {
    ...mapValues(properties, asStrings),
    ...checkProperties({ ...schema, open: false }, Object.fromEntries(declared)),
  };
}
