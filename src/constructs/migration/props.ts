import { Token, type Duration, type aws_ecs as ecs } from 'aws-cdk-lib';
import { MigrationMode } from '../ecs-service.ts';

/** What is left out comes from the service's main container. */
export interface MigrationProps {
  /** The program and its arguments. No shell reads them. */
  readonly command: string[];
  /** The default is `INIT_CONTAINER`. */
  readonly mode?: MigrationMode;
  /** The container to inherit from. The default is the task's first essential one. */
  readonly mainContainer?: ecs.ContainerDefinition;
  readonly image?: ecs.ContainerImage;
  readonly entryPoint?: string[];
  /** Added to the main container's, and winning over them. */
  readonly environment?: Record<string, string>;
  /** As `environment`. A secret that the service does not read needs `separateRoles`. */
  readonly secrets?: Record<string, ecs.Secret>;
  readonly cpu?: number;
  readonly memoryLimitMiB?: number;
  readonly logging?: ecs.LogDriver;
  /** For a hook, 30 minutes unless given. For an init container it is ECS's `startTimeout`. */
  readonly timeout?: Duration;
  /** Gives a hook migration roles of its own, which have the service's rights and can be granted more. */
  readonly separateRoles?: boolean;
}

/** ECS gives up on a Lambda hook after 24 hours, and would leave the task running. */
const LONGEST_HOOK_SECONDS = 23 * 3600;

export function problemWith(props: MigrationProps, task: ecs.TaskDefinition): string | undefined {
  const { command, mode = MigrationMode.INIT_CONTAINER, timeout } = props;
  const modes = Object.values(MigrationMode);
  if (!modes.includes(mode)) return `the mode ${JSON.stringify(mode)} is unknown. Use one of ${modes.join(', ')}.`;
  if (!Array.isArray(command) || command.length === 0) {
    return "the command must be a list of the program and its arguments, such as ['npm', 'run', 'migrate'].";
  }
  const seconds = timeout?.toSeconds();
  if (Token.isUnresolved(seconds)) return 'the timeout must be known at synthesis. Give a fixed duration.';
  const outside = (least: number, most: number) => seconds !== undefined && (seconds < least || seconds > most);
  if (mode !== MigrationMode.INIT_CONTAINER) {
    return outside(1, LONGEST_HOOK_SECONDS) ? 'the timeout must be between 1 second and 23 hours.' : undefined;
  }
  if (props.separateRoles) {
    return "an init container has its task's roles. For separateRoles, use BEFORE_SCALE_UP or AFTER_SCALE_UP.";
  }
  if (task.isFargateCompatible && outside(2, 120)) {
    return 'Fargate gives an init container between 2 and 120 seconds. For a longer timeout, use BEFORE_SCALE_UP.';
  }
  return undefined;
}
