// What holds for every IAM type.
import { ListUsersCommand } from '@aws-sdk/client-iam';
import { isAwsError, tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import type { Command } from '../../aws/command.ts';
import { iam } from '../../aws/services/iam.ts';
import { SECOND } from '../../core/clock.ts';
import { arnOf } from '../../core/environment.ts';
import { parsed } from '../parts/shapes.ts';
import type { Context } from '../provider.ts';

/** How long other services usually take to see a change. No call shows when they have. */
export const PROPAGATION = 10 * SECOND;

/** IAM returns policy documents URL-encoded. */
export const decoded = (document: string | undefined) => parsed(document && decodeURIComponent(document));

export const iamArn = ({ environment }: Context, resource: string) =>
  arnOf({ ...environment, region: '' }, 'iam', resource);

/** What has a malformed name or ARN was never put, and must not stop the rollback of the attempt. */
export const takeAway = (aws: Aws, command: Command<unknown>) =>
  tolerating(tolerating(aws.sendIfExists(iam, command), 'ValidationError'), 'InvalidInputException');

/** IAM refuses to delete what is in use. Only then is it worth the calls that `clear` needs to find out by what. */
export async function deleteClearing(aws: Aws, deletion: Command<unknown>, clear: () => Promise<void>) {
  try {
    await aws.sendIfExists(iam, deletion);
  } catch (error) {
    if (!isAwsError(error, 'DeleteConflictException')) throw error;
    await clear();
    await aws.sendIfExists(iam, deletion);
  }
}

export function userNames(aws: Aws): Promise<string[]> {
  return aws.all(
    iam,
    (Marker) => new ListUsersCommand({ Marker, MaxItems: 1000 }),
    (page) => [page.Users?.flatMap(({ UserName }) => UserName ?? []), page.Marker],
  );
}
