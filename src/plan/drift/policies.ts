// One spelling for IAM policy documents, which each service rewrites in its own way.
import { unique } from '../../core/collections.ts';
import { isObject, type Json, type JsonObject, mapValues } from '../../core/json.ts';

const OLDEST_VERSION = '2008-10-17';

export const isPolicy = (value: Json): value is JsonObject => isObject(value) && typeof value.Statement === 'object';

export const statementsOf = ({ Statement = [] }: JsonObject): Json[] =>
  Array.isArray(Statement) ? Statement : [Statement];

const textsOf = (value: Json) =>
  (Array.isArray(value) ? value : [value]).map((item) => (typeof item === 'string' ? item : JSON.stringify(item)));

const accountOrArn = (principal: string) => /^arn:[\w-]+:iam::(\d{12}):root$/.exec(principal)?.[1] ?? principal;

function canonicalElement(value: Json, name: string): Json {
  if (name === 'Action' || name === 'NotAction') return unique(textsOf(value).map((action) => action.toLowerCase()));
  if (name === 'Resource' || name === 'NotResource') return unique(textsOf(value));
  if (name === 'Principal' || name === 'NotPrincipal') {
    return mapValues(isObject(value) ? value : { AWS: value }, (some) => unique(textsOf(some).map(accountOrArn)));
  }
  if (name !== 'Condition' || !isObject(value)) return value;
  const byKey = (tests: JsonObject) =>
    Object.fromEntries(Object.entries(tests).map(([key, values]) => [key.toLowerCase(), unique(textsOf(values))]));
  return mapValues(value, (tests) => (isObject(tests) ? byKey(tests) : tests));
}

export function canonicalStatement(statement: Json): Json {
  if (!isObject(statement)) return statement;
  return mapValues({ Sid: '', Condition: {}, ...statement }, canonicalElement);
}

/** Some services give an `Id` to a policy that has none, so a live one's counts only if `expected` has one. */
export function canonicalPolicy(policy: JsonObject, expected = policy): JsonObject {
  const { Version = OLDEST_VERSION, Id = '' } = policy;
  return { Version, Id: expected.Id === undefined ? '' : Id, Statement: statementsOf(policy).map(canonicalStatement) };
}
