// A pool's second factors and passkeys, which Cognito sets with a call of their own.
import { GetUserPoolMfaConfigCommand, SetUserPoolMfaConfigCommand } from '@aws-sdk/client-cognito-identity-provider';
import type { Aws } from '../../aws/aws.ts';
import { cognitoIdp } from '../../aws/services/cognito-idp.ts';
import { CrowflyError } from '../../core/errors.ts';
import { sameJson } from '../../core/json.ts';
import type { UserPool } from '../../schema/generated/aws-cognito.ts';
import type { Facet } from '../define.ts';
import { loosely } from '../parts/shapes.ts';
import type { Change } from '../provider.ts';

const FACTORS = ['SMS_MFA', 'SOFTWARE_TOKEN_MFA', 'EMAIL_OTP'];

/** MFA that names no factor means text messages. */
const factorsOf = ({ EnabledMfas, MfaConfiguration = 'OFF' }: UserPool) =>
  EnabledMfas ?? (MfaConfiguration === 'OFF' ? [] : ['SMS_MFA']);

export function checkFactors(pool: UserPool): void {
  const unknown = factorsOf(pool).find((factor) => !FACTORS.includes(factor));
  if (unknown === undefined) return;
  throw new CrowflyError({
    code: 'invalid-property',
    summary: `EnabledMfas has ${unknown}, which is no second factor`,
    next: `choose among ${FACTORS.join(', ')}.`,
  });
}

function requestFor(pool: UserPool) {
  const { MfaConfiguration = 'OFF', SmsAuthenticationMessage, SmsConfiguration } = pool;
  const ifEnabled = <T>(factor: string, settings: T) => (factorsOf(pool).includes(factor) ? settings : undefined);
  const passkeys = {
    FactorConfiguration: pool.WebAuthnFactorConfiguration,
    RelyingPartyId: pool.WebAuthnRelyingPartyID,
    UserVerification: pool.WebAuthnUserVerification,
  };
  return {
    MfaConfiguration,
    SmsMfaConfiguration: ifEnabled('SMS_MFA', { SmsAuthenticationMessage, SmsConfiguration }),
    SoftwareTokenMfaConfiguration: ifEnabled('SOFTWARE_TOKEN_MFA', { Enabled: true }),
    EmailMfaConfiguration: ifEnabled('EMAIL_OTP', {
      Message: pool.EmailAuthenticationMessage,
      Subject: pool.EmailAuthenticationSubject,
    }),
    WebAuthnConfiguration: sameJson(passkeys, {}) ? undefined : passkeys,
  };
}

/** A factor must go before the settings that it rests on, and email can only come after its own. */
function comesFirst({ previous, properties }: Change<UserPool>): boolean {
  const [had, wants] = [factorsOf(previous), factorsOf(properties)];
  const gainsEmail = wants.includes('EMAIL_OTP') && !had.includes('EMAIL_OTP');
  return !gainsEmail && had.some((factor) => !wants.includes(factor));
}

const mfa: Facet<UserPool> = {
  properties: [
    'EmailAuthenticationMessage',
    'EmailAuthenticationSubject',
    'EnabledMfas',
    'MfaConfiguration',
    'SmsAuthenticationMessage',
    'SmsConfiguration',
    'WebAuthnFactorConfiguration',
    'WebAuthnRelyingPartyID',
    'WebAuthnUserVerification',
  ],
  async apply({ aws, id, previous, properties, site }) {
    checkFactors(properties);
    const request = requestFor(properties);
    const emailText = properties.EmailAuthenticationMessage ?? properties.EmailAuthenticationSubject;
    if (emailText !== undefined && !request.EmailMfaConfiguration) {
      site.warn(
        'EmailAuthenticationMessage and EmailAuthenticationSubject are not set until EnabledMfas has EMAIL_OTP.',
      );
    }
    if (sameJson(requestFor(previous), request)) return;
    await aws.send(cognitoIdp, new SetUserPoolMfaConfigCommand(loosely({ ...request, UserPoolId: id })));
  },
};

export const mfaBeforeSettings: Facet<UserPool> = { ...mfa, when: comesFirst };
export const mfaAfterSettings: Facet<UserPool> = { ...mfa, when: (change) => !comesFirst(change) };

export async function readMfa(aws: Aws, UserPoolId: string): Promise<UserPool> {
  const live = await aws.send(cognitoIdp, new GetUserPoolMfaConfigCommand({ UserPoolId }));
  const { EmailMfaConfiguration: email, MfaConfiguration, WebAuthnConfiguration: passkeys } = live;
  const enabled = [live.SmsMfaConfiguration, live.SoftwareTokenMfaConfiguration?.Enabled, email];
  return {
    MfaConfiguration,
    EnabledMfas: MfaConfiguration === 'OFF' ? [] : FACTORS.filter((_, i) => enabled[i]),
    EmailAuthenticationMessage: email?.Message,
    EmailAuthenticationSubject: email?.Subject,
    WebAuthnFactorConfiguration: passkeys?.FactorConfiguration,
    WebAuthnRelyingPartyID: passkeys?.RelyingPartyId,
    WebAuthnUserVerification: passkeys?.UserVerification,
  };
}
