import type { Environment } from '../core/environment.ts';
import { CrowflyError } from '../core/errors.ts';
import { didYouMean } from '../core/nearest.ts';
import type { StackName } from '../core/plan.ts';
import type { StackState } from '../core/stack-state.ts';
import type { Traits } from '../core/traits.ts';
import type { Unknown } from '../core/value.ts';
import type { ResourceSchema } from '../schema/resource-schema.ts';
import type { Outside, Scope } from '../template/scope.ts';

/** What lies outside the run, as one stack sees it. */
export interface World extends Outside, Pick<Scope, 'importValue' | 'stackOutput'> {
  /** Does not reuse an answer from before `writers` ran. */
  ssmParameterAfter(selector: string, writers: string): string | Unknown;
}

export interface StackInput {
  readonly name: StackName;
  readonly environment: Environment;
  readonly state: StackState;
  readonly world: World;
  readonly template: unknown;
  readonly constructPaths: Readonly<Record<string, string>>;
  /** The `constructPaths` of each nested stack, by its own construct path. */
  readonly nestedStacks: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** The construct paths of the stacks that it depends on. */
  readonly dependencies: readonly string[];
  readonly suppliedParameters: Readonly<Record<string, string>>;
  readonly previousParameters: Readonly<Record<string, string>>;
  readonly tags: Readonly<Record<string, string>>;
  readonly terminationProtection: boolean;
  /** The paths, as the user gave them, of resources to replace whatever has changed. */
  readonly recreate?: readonly string[];
}

/** What is known about resource types. */
export interface Catalog<Entry extends Traits = Traits> {
  readonly schemas: ReadonlyMap<string, ResourceSchema>;
  readonly providers: ReadonlyMap<string, Entry>;
}

export const NO_ROUTE_NEXT =
  'deploy this stack with cdk for now, or take that part out. docs/resources.md lists what is supported.';

export function describeType<Entry extends Traits>({ schemas, providers }: Catalog<Entry>, type: string) {
  const [schema, provider] = [schemas.get(type), providers.get(type)];
  if (schema && provider) return { schema, provider };
  if (schema) {
    throw new CrowflyError({
      code: 'unsupported-type',
      summary: `crowfly has no provider for ${type}, and Cloud Control cannot provision it`,
      next: NO_ROUTE_NEXT,
      unknown: { type },
    });
  }
  const next = `${didYouMean(type, schemas.keys())}Check the type's name. A type of your own needs its provider: see docs/library.md.`;
  throw new CrowflyError({
    code: 'unknown-type',
    summary: `there is no resource type ${type}`,
    next,
    unknown: { type },
  });
}
