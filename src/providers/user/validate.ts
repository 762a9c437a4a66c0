// A user's provider may be plain JavaScript, so neither it nor what it returns is taken on trust.
import * as v from 'valibot';
import { type Problem, throwIfAny } from '../../core/errors.ts';
import { isObject, type Json } from '../../core/json.ts';
import type { ResourceProvider } from '../../core/resource-provider.ts';

const SEE_CONTRACT = 'correct the provider. docs/library.md has the contract.';

function isJson(value: unknown): value is Json {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return true;
  if (typeof value !== 'object') return Number.isFinite(value);
  const plain = Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value) as object);
  return plain && Object.values(value).every((item) => item === undefined || isJson(item));
}

// No message quotes a value, which could be a secret.
const objectMessage = ({ expected, input }: v.BaseIssue<unknown>) => {
  if (expected === 'never') return 'is no part of the contract';
  return input === undefined ? 'is missing' : 'must be an object';
};
const object = <Entries extends v.ObjectEntries>(entries: Entries) => v.strictObject(entries, objectMessage);
const byName = <Item extends v.GenericSchema>(item: Item) =>
  v.pipe(v.custom<object>(isObject, 'must be an object'), v.record(v.string(), item));
const oneOf = (...choices: string[]) => v.picklist(choices, `must be one of ${choices.join(', ')}`);
const text = v.pipe(v.string('must be text'), v.nonEmpty('must not be empty'));
const toggle = v.optional(v.boolean('must be true or false'));
const names = v.optional(v.array(text, 'must be a list of property names'));
const method = v.function('must be a function');
const values = byName(v.optional(v.custom<Json>(isJson, 'must be JSON')));

const PROVIDER = object({
  type: v.pipe(text, v.regex(/^[A-Za-z\d]+::[A-Za-z\d]+::[A-Za-z\d]+$/, 'must have the form Acme::Service::Thing')),
  properties: v.optional(
    byName(object({ type: oneOf('string', 'integer', 'number', 'boolean', 'json'), required: toggle })),
  ),
  attributes: v.optional(byName(oneOf('fixed', 'changing'))),
  name: v.optional(
    object({
      property: text,
      maxLength: v.optional(
        v.custom((length) => Number.isInteger(length) && Number(length) >= 20, 'must be a whole number, 20 or more'),
      ),
      lowerCase: toggle,
    }),
  ),
  replacedBy: names,
  sensitive: names,
  stateful: toggle,
  create: method,
  find: method,
  update: method,
  settle: v.optional(method),
  read: method,
  delete: method,
});

const progress = { attributes: v.optional(values) };
const created = object({ id: text, ref: v.optional(text), ...progress });

const RESULTS = {
  create: created,
  find: v.optional(created),
  update: v.optional(object(progress)),
  settle: v.optional(object(progress)),
  read: v.optional(object({ properties: values, ...progress })),
  delete: v.unknown(),
};

export type Operation = keyof typeof RESULTS;

const faultsIn = (schema: v.GenericSchema, value: unknown) =>
  (v.safeParse(schema, value).issues ?? []).map((issue) => `${v.getDotPath(issue) ?? 'it'} ${issue.message}`);

export const malformed = (type: string | undefined, at: string, fault: string): Problem => ({
  code: 'bad-provider',
  summary: `${type ? `the provider for ${type}` : 'a provider'} is malformed: ${fault}`,
  at,
  next: SEE_CONTRACT,
});

/** `at` says where it was registered. */
export function checkProvider(candidate: unknown, at: string): asserts candidate is ResourceProvider {
  const type = isObject(candidate) && typeof candidate.type === 'string' ? candidate.type : undefined;
  throwIfAny(faultsIn(PROVIDER, candidate).map((fault) => malformed(type, at, fault)));
}

export function checkResult(type: string, operation: Operation, result: unknown): void {
  throwIfAny(
    faultsIn(RESULTS[operation], result).map((fault) => ({
      code: 'bad-provider',
      summary: `the provider for ${type} gave a bad result from ${operation}: ${fault}`,
      next: SEE_CONTRACT,
    })),
  );
}
