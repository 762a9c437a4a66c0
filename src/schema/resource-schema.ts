import type { NameRules } from '../core/traits.ts';

/** The type of a property's value. `ref` names an entry of the resource's `definitions`. */
export type Shape =
  | 'string'
  | 'integer'
  | 'number'
  | 'boolean'
  /** Free-form, such as a policy document. */
  | 'json'
  | { readonly list: Shape }
  | { readonly map: Shape }
  | { readonly anyOf: readonly Shape[] }
  | { readonly ref: string };

export interface Structure {
  readonly members: Readonly<Record<string, Shape>>;
  readonly required: readonly string[];
}

/** Into a resource's properties. `*` stands for any item or key. */
export type PropertyPath = readonly string[];

/** What Cloud Control's handlers make of a type. */
export interface Handling {
  /** The properties whose values, joined by `|`, identify a resource. */
  readonly identifier: readonly string[];
  /** A change at or below one of these replaces the resource. */
  readonly createOnly: readonly PropertyPath[];
  readonly readOnly: readonly PropertyPath[];
  /** Never read back. */
  readonly writeOnly: readonly PropertyPath[];
  /** The old copy must go before the new one is made. */
  readonly deleteFirst: boolean;
  /** The optional property that names a resource, and how to generate a value for it. */
  readonly name?: { readonly property: string } & Pick<NameRules, 'maxLength' | 'lowerCase' | 'separator'>;
}

export interface ResourceSchema extends Handling {
  readonly type: string;
  readonly properties: Structure;
  readonly definitions: Readonly<Record<string, Structure>>;
  /** What `Fn::GetAtt` can read. */
  readonly attributes: Readonly<Record<string, Shape>>;
  /** The properties whose change replaces the resource or not, depending on the values. */
  readonly conditionallyCreateOnly: readonly string[];
  /** The properties that `Ref` gives, where that is not the identifier. */
  readonly refIdentifier?: readonly string[];
  /** The form of its ARN, with placeholders such as `${Region}`, where the specification gives one. */
  readonly arnTemplate?: string;
  readonly tags?: { readonly property: string; readonly shape: 'list' | 'map' | 'auto-scaling' };
  /** Deleting it loses data. */
  readonly stateful: boolean;
  /** Cloud Control can create, read and delete it. */
  readonly provisionable: boolean;
  /** A custom resource: it takes any other property too, with every scalar as a string. */
  readonly open?: boolean;
}

/** What AWS assigns. The registry's list may be older than the properties and attributes, which overrule it. */
export function readOnlyPaths({ readOnly, attributes, properties }: ResourceSchema): PropertyPath[] {
  const all = new Set([...readOnly.map((path) => path.join('.')), ...Object.keys(attributes)]);
  return [...all].filter((name) => !Object.hasOwn(properties.members, name)).map((name) => name.split('.'));
}

/** The name of the generated file that holds a type: `aws-sqs` for `AWS::SQS::Queue`. */
export const serviceKey = (type: string) => type.split('::').slice(0, 2).join('-').toLowerCase();

export const isCustomResource = (type: string) =>
  /^Custom::[\w@-]{1,52}$/.test(type) || type === 'AWS::CloudFormation::CustomResource';

export function customResourceSchema(type: string): ResourceSchema {
  const properties = {
    members: { ServiceToken: 'string', ServiceTimeout: 'string' },
    required: ['ServiceToken'],
  } as const;
  const paths = { identifier: [], createOnly: [], conditionallyCreateOnly: [], readOnly: [], writeOnly: [] };
  return {
    type,
    properties,
    definitions: {},
    attributes: {},
    ...paths,
    deleteFirst: false,
    stateful: false,
    provisionable: false,
    open: true,
  };
}
