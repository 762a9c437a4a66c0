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

export interface ResourceSchema {
  readonly type: string;
  readonly properties: Structure;
  readonly definitions: Readonly<Record<string, Structure>>;
  /** What `Fn::GetAtt` can read. */
  readonly attributes: Readonly<Record<string, Shape>>;
  /** A change at or below one of these paths replaces the resource. `*` stands for any item or key. */
  readonly createOnly: readonly (readonly string[])[];
  readonly tags?: { readonly property: string; readonly shape: 'list' | 'map' | 'auto-scaling' };
  /** Deleting it loses data. */
  readonly stateful: boolean;
}

/** The name of the generated file that holds a type: `aws-sqs` for `AWS::SQS::Queue`. */
export const serviceKey = (type: string) => type.split('::').slice(0, 2).join('-').toLowerCase();
