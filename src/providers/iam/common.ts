import { isAwsError } from '../../aws/aws-error.ts';
// What holds for every IAM type.
import type { Aws } from '../../aws/aws.ts';
import type { Command } from '../../aws/command.ts';
import { iam } from '../../aws/services/iam.ts';
import { SECOND } from '../../core/clock.ts';
import { parsed } from '../parts/shapes.ts';

/** How long other services usually take to see a change. No call shows when they have. */
export const PROPAGATION = 10 * SECOND;

/** IAM returns policy documents URL-encoded. */
export const decoded = (document: string | undefined) => parsed(document && decodeURIComponent(document));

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
