// Lookups of one secret.
import { DescribeSecretCommand } from '@aws-sdk/client-secrets-manager';
import type { Aws } from '../../aws/aws.ts';
import { secretsManager } from '../../aws/services/secrets-manager.ts';
import { MINUTE, SECOND } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';

const FORCED_DELETION_AT_MOST = 5 * MINUTE;

export const describeSecret = (aws: Aws, SecretId: string) =>
  aws.sendIfExists(secretsManager, new DescribeSecretCommand({ SecretId }));

/** The secret that has this name, once any that is being deleted by force has let go of it. */
export async function holderOfName(aws: Aws, name: string) {
  const wait = { waitingFor: `Secrets Manager to release the name ${name}`, expected: 10 * SECOND };
  const { holder } = await aws.until(wait, async () => {
    const live = await describeSecret(aws, name);
    if (!live?.DeletedDate) return { holder: live };
    // Only the date tells a forced deletion, which is about now, from one with days of recovery window.
    if (Math.abs(aws.clock.now() - live.DeletedDate.getTime()) < FORCED_DELETION_AT_MOST) return false;
    throw new CrowflyError({
      code: 'name-taken',
      summary: `secret name "${name}" belongs to a deleted secret in ${aws.region} that can still be restored`,
      detail: 'Secrets Manager holds the name until the recovery window ends, 7 to 30 days after the deletion.',
      next: 'choose another name, or delete that secret for good (aws secretsmanager delete-secret --force-delete-without-recovery).',
    });
  });
  return holder;
}
