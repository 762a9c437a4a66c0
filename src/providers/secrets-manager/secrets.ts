// Naming and finding secrets, which every Secrets Manager provider does.
import { DescribeSecretCommand, ListSecretsCommand } from '@aws-sdk/client-secrets-manager';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import type { Command } from '../../aws/command.ts';
import { present } from '../../aws/present.ts';
import { secretsManager } from '../../aws/services/secrets-manager.ts';
import { MINUTE, SECOND } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { Physical } from '../provider.ts';

const FORCED_DELETION_AT_MOST = 5 * MINUTE;

/** A secret's policy, rotation and attachment all go by the secret's ARN. */
export function identify({ ARN }: { ARN?: string }): Physical<'Id'> {
  const arn = present(ARN, "the secret's ARN");
  return { id: arn, ref: arn, attributes: { Id: arn } };
}

/** Gives undefined when the secret is gone, or deleted and within its recovery window. */
export const sendUnlessDeleted = <Output>(aws: Aws, command: Command<Output>) =>
  tolerating(aws.sendIfExists(secretsManager, command), 'InvalidRequestException', /marked (for deletion|deleted)/);

export function allSecrets(aws: Aws) {
  return aws.all(
    secretsManager,
    (NextToken) => new ListSecretsCommand({ NextToken, MaxResults: 100 }),
    (page) => [page.SecretList, page.NextToken],
  );
}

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
