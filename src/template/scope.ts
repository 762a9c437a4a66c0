import type { Json, JsonObject } from '../core/json.ts';
import type { Unknown, Value } from '../core/value.ts';

export interface StackOutputAddress {
  readonly stackName: string;
  readonly outputName: string;
  readonly region?: string;
  readonly roleArn?: string;
}

/** Something that a parameter of an AWS-specific type can name. `attributes` is what `Fn::ValueOf` reads. */
export interface InventoryItem {
  readonly id: string;
  readonly attributes: Readonly<Record<string, string>>;
}

/** A template for CloudFormation to transform. */
export interface TransformRequest {
  readonly template: JsonObject;
  /** A value for each of its parameters. Unless it is `predictable`, some may be secrets. */
  readonly parameters: Readonly<Record<string, string>>;
  /** Each use of a macro, with what it is handed. */
  readonly macroCalls: readonly Json[];
  /** The same template and parameters always give the same result. */
  readonly predictable: boolean;
  readonly stackName: string;
  readonly stackId: string;
}

/** What a template can ask of the world. Any answer may be unknown for now; a refusal is a thrown CrowflyError. */
export interface Outside {
  /** A String or StringList parameter. `selector` is a name, or `name:version`. */
  ssmParameter(selector: string): string | Unknown;
  zones(region: string): string[] | Unknown;
  /** The items of a parameter type such as `AWS::EC2::VPC::Id`: those among `ids` that exist, or else all of them. */
  inventory(parameterType: string, ids?: readonly string[]): readonly InventoryItem[] | Unknown;
  /** The template, or part of one, at a URL in S3. */
  document(url: string): Json | Unknown;
  transform(request: TransformRequest): Json | Unknown;
  /** Turns a secret into the text that stands for it. The same secret gives the same text. */
  seal(secret: string): string;
  /** Replaces the sealed parts of `text` with their values. */
  unseal(text: string): string | Unknown;
  /** Points the names of CDK's asset storage at crowfly's. */
  redirect(text: string): string;
}

/** What properties and outputs can ask besides. The planner learns a resource's dependencies from these calls. */
export interface Scope extends Outside {
  ref(logicalId: string): string | Unknown;
  attribute(logicalId: string, name: string): Value;
  /** Told of each use of a nested stack: `part` when what is read has resources behind it, which are read too. */
  readsStack?(logicalId: string, extent: 'whole' | 'part'): void;
  importValue(exportName: string): string | Unknown;
  stackOutput(address: StackOutputAddress): string | Unknown;
}
