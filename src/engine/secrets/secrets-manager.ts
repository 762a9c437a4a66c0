import { GetSecretValueCommand } from '@aws-sdk/client-secrets-manager';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { secretsManager } from '../../aws/services/secrets-manager.ts';
import { regionOfArn } from '../../core/environment.ts';
import { CrowflyError } from '../../core/errors.ts';
import { isObject, own } from '../../core/json.ts';

const ARN_FIELDS = 7;

function keyOf(secret: string, key: string): unknown {
  try {
    const parsed: unknown = JSON.parse(secret);
    return isObject(parsed) ? own(parsed, key) : undefined;
  } catch {
    // The parser's message would quote the secret.
    return undefined;
  }
}

/** `address` is `id[:SecretString[:key[:stage[:version]]]]`, in which an empty field means the default. */
export async function secretValue(aws: Aws, address: string): Promise<string> {
  const fields = address.split(':');
  const SecretId = fields.splice(0, address.startsWith('arn:') ? ARN_FIELDS : 1).join(':');
  const [, key, stage, version] = fields;
  const request = new GetSecretValueCommand({
    SecretId,
    VersionStage: stage || undefined,
    VersionId: version || undefined,
  });
  const region = regionOfArn(SecretId) ?? aws.region;
  // Not sendIfExists: a secret that this run has just made is waited for.
  const found = await tolerating(aws.inRegion(region).send(secretsManager, request), 'ResourceNotFoundException');
  if (!found) {
    const summary = `secret ${SecretId} does not exist in ${region}, or has no version ${version || stage || 'AWSCURRENT'}`;
    throw new CrowflyError({ code: 'missing-secret', summary, next: 'store the secret, or correct the reference.' });
  }
  const { SecretString } = found;
  const value = key && SecretString !== undefined ? keyOf(SecretString, key) : SecretString;
  if (value !== undefined) return typeof value === 'string' ? value : JSON.stringify(value);
  const summary = `secret ${SecretId} has no ${key ? `JSON key "${key}"` : 'text value'}`;
  throw new CrowflyError({ code: 'missing-secret-key', summary, next: 'correct the reference, or the secret.' });
}
