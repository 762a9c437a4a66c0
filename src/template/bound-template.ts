import type { Environment } from '../core/environment.ts';
import type { DeletionPolicy, ReplacePolicy } from '../core/policies.ts';
import type { Unknown, ValueObject } from '../core/value.ts';
import type { Outside, Scope } from './scope.ts';

export interface TemplateInput {
  /** The parsed JSON, not yet checked. */
  readonly template: unknown;
  readonly stackName: string;
  /** The stack's construct path, such as `Prod/Api`: where a problem is placed when no resource has it. */
  readonly stackPath: string;
  /** Construct paths by logical id, from the assembly, for resources without `aws:cdk:path` metadata. */
  readonly constructPaths: Readonly<Record<string, string>>;
  readonly stackId: string;
  readonly environment: Environment;
  readonly suppliedParameters: Readonly<Record<string, string>>;
  /** `BoundTemplate.parameters` of the last deploy. */
  readonly previousParameters: Readonly<Record<string, string>>;
  readonly outside: Outside;
}

export interface BoundResource {
  readonly logicalId: string;
  readonly type: string;
  /** The full construct path, or `<stackPath>/<logicalId>` when there is none. */
  readonly path: string;
  readonly dependsOn: readonly string[];
  readonly deletionPolicy: DeletionPolicy;
  readonly replacePolicy: ReplacePolicy;
  /** Which of `CreationPolicy` and `UpdatePolicy` it has: work that CloudFormation does outside any resource's API. */
  readonly stackPolicies: readonly string[];
  /** Empty when it has none. */
  updatePolicy(scope: Scope): ValueObject;
  /** The properties as written, for finding the assets that they mention. */
  readonly source: unknown;
  /** Not yet checked against the type's schema: see properties.ts. */
  properties(scope: Scope): ValueObject;
}

export interface BoundOutput {
  readonly exportName?: string;
  value(scope: Scope): string | Unknown;
}

/** A template with its parameters bound and its conditions decided. What a false condition drops is absent. */
export interface BoundTemplate {
  /** The values to remember for the next deploy. NoEcho ones are sealed. */
  readonly parameters: Readonly<Record<string, string>>;
  readonly resources: ReadonlyMap<string, BoundResource>;
  readonly outputs: ReadonlyMap<string, BoundOutput>;
}
