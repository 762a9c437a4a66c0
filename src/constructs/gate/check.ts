import type { aws_ecs as ecs } from 'aws-cdk-lib';
import type { GatedDatabase } from './database.ts';

/** What a check needs of its container. */
export type CheckContainer = Pick<
  ecs.ContainerDefinitionOptions,
  'image' | 'entryPoint' | 'command' | 'environment' | 'environmentFiles' | 'secrets' | 'user' | 'workingDirectory'
>;

export type BoundCheck =
  | { readonly cannotCheck: string }
  | {
      /** Called at synthesis, when the app's main container is complete. */
      readonly containerBeside: (app: ecs.ContainerDefinition) => CheckContainer;
      /** Secrets that lead to the database, by which its other users are known. */
      readonly secretArns: readonly string[];
    };

/** What a schema gate runs. `prismaCheck` and `commandCheck` make one. */
export interface SchemaCheck {
  /** `at` is the gate's construct path. */
  bind(at: string, database: GatedDatabase | undefined): BoundCheck;
}
