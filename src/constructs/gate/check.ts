import type { aws_ecs as ecs } from 'aws-cdk-lib';
import type { GatedDatabase } from './database.ts';

/** What a check needs of its container. Without an image, the rest comes from the app's main container. */
export type CheckContainer = Partial<
  Pick<ecs.ContainerDefinitionOptions, 'image' | 'entryPoint' | 'command' | 'environment' | 'secrets'>
>;

export type BoundCheck =
  | { readonly cannotCheck: string }
  | {
      readonly container: CheckContainer;
      /** Secrets that lead to the database, by which its other users are known. */
      readonly secretArns: readonly string[];
    };

/** What a schema gate runs. `prismaCheck` and `commandCheck` make one. */
export interface SchemaCheck {
  /** `at` is the gate's construct path. */
  bind(at: string, database: GatedDatabase | undefined): BoundCheck;
}
