import type { aws_ecs as ecs } from 'aws-cdk-lib';
import type { SchemaCheck } from './check.ts';

export interface CommandCheckOptions {
  /** Must only read, and exit with 0 when the database has the expected schema or a newer one. */
  readonly command: readonly string[];
  /** Nothing is inherited with an image of its own. @default the main container's, with its environment and secrets */
  readonly image?: ecs.ContainerImage;
  readonly entryPoint?: readonly string[];
  readonly environment?: Readonly<Record<string, string>>;
  readonly secrets?: Readonly<Record<string, ecs.Secret>>;
}

/** Passes when a command of the user's exits with 0. */
export function commandCheck(options: CommandCheckOptions): SchemaCheck {
  return {
    bind(at) {
      // With no command the image would start the app, which never exits.
      if (options.command.length === 0) throw new Error(`${at}: the check's command is empty. Give it one to run.`);
      const { image, entryPoint, environment, secrets } = options;
      const own = { command: [...options.command], entryPoint: entryPoint && [...entryPoint], environment, secrets };
      return {
        secretArns: Object.values(secrets ?? {}).map(({ arn }) => arn),
        container: { ...own, image },
      };
    },
  };
}
