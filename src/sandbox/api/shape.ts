import { mapValues } from '../../core/json.ts';

/** The members of a request or reply, named and typed as the SDK has them: dates are Dates, blobs are Buffers. */
export type Fields = Record<string, unknown>;

/** What botocore says about a shape, or about one use of it. */
export interface Traits {
  readonly type?: string;
  readonly required?: readonly string[];
  readonly enum?: readonly string[];
  readonly min?: number;
  readonly max?: number;
  readonly pattern?: string;
  readonly sensitive?: boolean;
  readonly document?: boolean;
  readonly payload?: string;
  readonly location?: 'uri' | 'querystring' | 'header' | 'headers' | 'statusCode';
  readonly locationName?: string;
  readonly queryName?: string;
  readonly flattened?: boolean;
  readonly xmlAttribute?: boolean;
  readonly xmlNamespace?: { readonly prefix?: string; readonly uri: string };
  readonly resultWrapper?: string;
  readonly timestampFormat?: TimestampFormat;
}

export type TimestampFormat = 'iso8601' | 'rfc822' | 'unixTimestamp';

export interface ShapeReference extends Traits {
  readonly shape: string;
}

export interface ShapeDefinition extends Traits {
  readonly members?: Readonly<Record<string, ShapeReference>>;
  readonly member?: ShapeReference;
  readonly key?: ShapeReference;
  readonly value?: ShapeReference;
}

/** A shape whose parts are resolved on demand, since shapes can contain themselves. */
export interface Shape extends Traits {
  readonly name: string;
  members(): Readonly<Record<string, Shape>>;
  /** The items of a list, or the values of a map. */
  item(): Shape;
  key(): Shape;
}

/** A value of which the model says nothing. */
export const ANYTHING: Shape = {
  name: '',
  document: true,
  members: () => ({}),
  item: () => ANYTHING,
  key: () => ANYTHING,
};

export function resolveShape(definitions: Readonly<Record<string, ShapeDefinition>>, use?: ShapeReference): Shape {
  const definition = use && definitions[use.shape];
  if (!definition) return ANYTHING;
  const { members = {}, member, key, value, ...traits } = definition;
  let resolved: Record<string, Shape> | undefined;
  let item: Shape | undefined;
  return {
    ...traits,
    ...use,
    name: use.shape,
    members: () => (resolved ??= mapValues(members, (reference) => resolveShape(definitions, reference))),
    item: () => (item ??= resolveShape(definitions, member ?? value)),
    key: () => resolveShape(definitions, key),
  };
}

export const isPresent = (value: unknown) => value !== undefined && value !== null;

/** An object of those entries that have a value. */
export function fieldsOf(entries: readonly (readonly [string, unknown])[]): Fields {
  return Object.fromEntries(entries.filter(([, value]) => isPresent(value)));
}

/** Each member of a structure that `fields` gives a value. */
export function presentMembers(shape: Shape, fields: Fields) {
  return Object.entries(shape.members())
    .map(([name, member]) => ({ name, member, value: fields[name] }))
    .filter(({ value }) => isPresent(value));
}
