import { ECSClient } from '@aws-sdk/client-ecs';
import { AwsError } from '../../aws/aws-error.ts';
import type { Command } from '../../aws/command.ts';
import { SECOND } from '../../core/clock.ts';
import type { EcsPort } from '../ecs-port.ts';

/** A call that hangs must end while the function still has time to answer. */
export const CLIENT_SETTINGS = {
  requestHandler: { connectionTimeout: 3 * SECOND, requestTimeout: 5 * SECOND, throwOnRequestTimeout: true },
};

export function sdkPort(): EcsPort {
  const client = new ECSClient(CLIENT_SETTINGS);
  return {
    now: () => Date.now(),
    async send<Output>(command: Command<Output>) {
      try {
        return (await client.send(command as never)) as Output;
      } catch (cause) {
        const [, , operation] = command.schema as [unknown, unknown, string];
        throw new AwsError('ECS', operation, cause);
      }
    },
  };
}
