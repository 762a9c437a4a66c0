import type { Json } from '../core/json.ts';
import type { Unknown, Value } from '../core/value.ts';
import type { TemplateInput } from './bound-template.ts';
import type { ParameterType } from './parameter-types.ts';
import type { Outside } from './scope.ts';

export interface Parameter {
  /** Absent when the declaration is faulty. */
  readonly type?: ParameterType;
  value(outside: Outside): Value;
}

export type Mappings = Readonly<Record<string, Record<string, Record<string, Json>>>>;

/** What a template's expressions can name. */
export interface Declarations {
  readonly input: TemplateInput;
  readonly languageExtensions: boolean;
  readonly parameters: ReadonlyMap<string, Parameter>;
  readonly mappings: Mappings;
  /** The logical ids of all resources, dropped or not. */
  readonly resources: ReadonlySet<string>;
  /** Why each dropped resource is absent. */
  readonly dropped: ReadonlyMap<string, string>;
  /** Throws for a condition that is not declared. */
  condition(name: string): boolean | Unknown;
}
