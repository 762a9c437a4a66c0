import { isObject } from '../../core/json.ts';
import { compilePattern } from './patterns.ts';
import { isPresent, type Shape } from './shape.ts';
import { NUMBER_TYPES } from './text.ts';

export interface Violation {
  readonly kind: 'missing' | 'type' | 'value';
  readonly path: readonly string[];
  /** The offending value, if it is a scalar and not sensitive. */
  readonly shown?: string;
  /** In AWS's words: `Member must not be null`. */
  readonly constraint: string;
}

interface Place {
  readonly service: string;
  readonly path: readonly string[];
  readonly sensitive: boolean;
}

/** Every way in which `input` departs from its shape. Members that the shape lacks are no violation. */
export function violationsOf(service: string, shape: Shape, input: unknown): Violation[] {
  return check(shape, input, { service, path: [], sensitive: false });
}

function check(shape: Shape, value: unknown, outer: Place): Violation[] {
  if (shape.document || !isPresent(value)) return [];
  const place = { ...outer, sensitive: outer.sensitive || shape.sensitive === true };
  const isScalar = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
  const here = { path: place.path, shown: isScalar && !place.sensitive ? String(value) : undefined };
  if (!hasType(shape, value)) return [{ ...here, kind: 'type', constraint: `Member must be of type ${shape.type}` }];
  return [
    ...unmetConstraints(place.service, shape, value).map((unmet): Violation => {
      return { ...here, kind: 'value', constraint: `Member must ${unmet}` };
    }),
    ...checkParts(shape, value, place),
  ];
}

function checkParts(shape: Shape, value: unknown, place: Place): Violation[] {
  const at = (...names: string[]) => ({ ...place, path: [...place.path, ...names] });
  if (Array.isArray(value)) return value.flatMap((item, i) => check(shape.item(), item, at(String(i + 1), 'member')));
  if (!isObject(value)) return [];
  if (shape.type === 'map') {
    return Object.entries(value).flatMap(([key, item]) => [
      ...check(shape.key(), key, at('key')),
      ...check(shape.item(), item, at(place.sensitive ? 'value' : key)),
    ]);
  }
  return Object.entries(shape.members()).flatMap(([name, member]): Violation[] =>
    shape.required?.includes(name) && !isPresent(value[name])
      ? [{ kind: 'missing', path: at(name).path, constraint: 'Member must not be null' }]
      : check(member, value[name], at(name)),
  );
}

function hasType({ type }: Shape, value: unknown): boolean {
  switch (type) {
    case 'structure':
    case 'map':
      return isObject(value);
    case 'list':
      return Array.isArray(value);
    case 'string':
    case 'boolean':
      return typeof value === type;
    case 'integer':
      return Number.isInteger(value) && Number(value) >= -(2 ** 31) && Number(value) < 2 ** 31;
    case 'long':
      return Number.isInteger(value);
    case 'float':
    case 'double':
      return typeof value === 'number' || value === 'NaN' || value === 'Infinity' || value === '-Infinity';
    case 'timestamp':
      return value instanceof Date;
    case 'blob':
      return value instanceof Uint8Array;
    default:
      return true;
  }
}

function unmetConstraints(service: string, shape: Shape, value: unknown): string[] {
  const { min, max, pattern } = shape;
  const unmet: string[] = [];
  if (min !== undefined || max !== undefined) {
    const [measure, size] = NUMBER_TYPES.has(shape.type) ? ['value', Number(value)] : ['length', lengthOf(value)];
    if (min !== undefined && size < min) unmet.push(`have ${measure} greater than or equal to ${min}`);
    if (max !== undefined && size > max) unmet.push(`have ${measure} less than or equal to ${max}`);
  }
  if (typeof value !== 'string') return unmet;
  if (shape.enum && !shape.enum.includes(value)) unmet.push(`satisfy enum value set: [${shape.enum.join(', ')}]`);
  if (pattern !== undefined && compilePattern(service, pattern)?.test(value) === false) {
    unmet.push(`satisfy regular expression pattern: ${pattern}`);
  }
  return unmet;
}

function lengthOf(value: unknown): number {
  // AWS counts code points, where JavaScript counts UTF-16 units.
  if (typeof value === 'string') return Array.from(value).length;
  if (Array.isArray(value) || value instanceof Uint8Array) return value.length;
  return isObject(value) ? Object.keys(value).length : 0;
}
