import { AssumeRoleCommand, GetCallerIdentityCommand } from '@aws-sdk/client-sts';
import type { AwsCredentialIdentity } from '@smithy/types';
import type { Aws } from './aws.ts';
import { present } from './present.ts';
import { sts } from './services/sts.ts';

export async function callerIdentity(aws: Aws): Promise<{ account: string; arn?: string }> {
  const { Account, Arn } = await aws.send(sts, new GetCallerIdentityCommand());
  return { account: present(Account, 'an account'), arn: Arn };
}

export async function assumeRole(aws: Aws, roleArn: string): Promise<AwsCredentialIdentity> {
  const { Credentials } = await aws.send(sts, new AssumeRoleCommand({ RoleArn: roleArn, RoleSessionName: 'crowfly' }));
  return {
    accessKeyId: present(Credentials?.AccessKeyId, 'an access key'),
    secretAccessKey: present(Credentials?.SecretAccessKey, 'a secret key'),
    sessionToken: Credentials?.SessionToken,
    expiration: Credentials?.Expiration,
    accountId: roleArn.split(':')[4],
  };
}
