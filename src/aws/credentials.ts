import type { AwsCredentialIdentity, AwsCredentialIdentityProvider } from '@smithy/types';
import { type Clock, MINUTE } from '../core/clock.ts';
import { CrowflyError, messageOf } from '../core/errors.ts';

const RENEW_AHEAD = 5 * MINUTE;

function explain(error: unknown, profile: string | undefined): CrowflyError {
  const detail = messageOf(error);
  if (/expired|sso login/i.test(detail)) {
    const next = 'sign in again (for SSO: aws sso login), then run the command again.';
    return new CrowflyError({ code: 'expired-credentials', summary: 'the AWS sign-in has expired', detail, next });
  }
  const next = 'sign in, choose a --profile, or try crowfly without an account by adding --sandbox.';
  const summary = `no AWS credentials were found${profile ? ` for the profile "${profile}"` : ''}`;
  return new CrowflyError({ code: 'no-credentials', summary, detail, next });
}

/** Shares one set of credentials among all clients, renews it before it expires, and explains its absence. */
export function sharedCredentials(
  fetch: () => Promise<AwsCredentialIdentity>,
  clock: Clock,
  profile?: string,
): AwsCredentialIdentityProvider {
  let current: Promise<AwsCredentialIdentity> | undefined;
  let renewAt = Infinity;
  async function renew() {
    renewAt = Infinity;
    try {
      const credentials = await fetch();
      const expires = credentials.expiration?.getTime() ?? Infinity;
      renewAt = Math.max(expires - RENEW_AHEAD, (clock.now() + expires) / 2);
      return credentials;
    } catch (error) {
      current = undefined;
      throw error instanceof CrowflyError ? error : explain(error, profile);
    }
  }
  return () => {
    if (!current || clock.now() >= renewAt) current = renew();
    return current;
  };
}
