import { isObject, type Json } from '../../core/json.ts';

/** What AWS shows, or leaves out, for a setting that is off. */
export function isBlank(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (isObject(value)) return Object.values(value).every(isBlank);
  return value === undefined || value === null || value === '' || value === false;
}

const isArnOf = (arn: string, name: string) =>
  arn.startsWith('arn:') && name !== '' && (arn.endsWith(`/${name}`) || arn.endsWith(`:${name}`));

/** `byName` lets a name stand for its ARN: many calls take either, and AWS returns one. */
export function sameScalar(a: Json, b: Json, { byName }: { byName: boolean }): boolean {
  if (typeof a === 'object' || typeof b === 'object') return false;
  const [one, other] = [String(a), String(b)];
  return one === other || (byName && (isArnOf(one, other) || isArnOf(other, one)));
}

/** The object or list that a value is, or spells in JSON. */
export function documentIn(value: Json): Json | undefined {
  if (typeof value === 'object') return value ?? undefined;
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return undefined;
  try {
    return JSON.parse(value) as Json;
  } catch {
    return undefined;
  }
}
