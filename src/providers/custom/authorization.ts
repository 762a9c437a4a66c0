// A handler that started before its new policy had spread can stay denied for as long as its environment is warm.
import { GetFunctionCommand, UpdateFunctionConfigurationCommand } from '@aws-sdk/client-lambda';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { lambda } from '../../aws/services/lambda.ts';
import { SECOND } from '../../core/clock.ts';
import { allFinished } from '../../core/collections.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { ResourceContext } from '../provider.ts';
import { handlerKind } from './delivery.ts';

const DEFAULT_RETRIES = 2;
const DENIED =
  /not authorized to perform|no identity-based policy allows|cannot be assumed|is unable to assume|not in the state functionActive|\(403\)|AccessDenied|Access Denied/;
const DENIED_ON_PURPOSE = /explicit deny/;
const MARK = ' [crowfly: recycling]';
const LONGEST_DESCRIPTION = 256;
/** Where CDK's `Provider` framework keeps the functions that do the real work. */
const USERS_FUNCTIONS = ['USER_ON_EVENT_FUNCTION_ARN', 'USER_IS_COMPLETE_FUNCTION_ARN'];

export function retriesAllowed({ CROWFLY_CR_AUTHZ_MAX_RETRIES: given }: NodeJS.ProcessEnv): number {
  if (!given) return DEFAULT_RETRIES;
  if (/^\d+$/.test(given)) return Number(given);
  const summary = `CROWFLY_CR_AUTHZ_MAX_RETRIES is "${given}", not a whole number`;
  throw new CrowflyError({ code: 'bad-setting', summary, next: 'set it to 0 or more, or unset it.' });
}

function idleConfiguration(aws: Aws, FunctionName: string) {
  return aws.until({ waitingFor: "the handler's function to be updated", expected: 2 * SECOND }, async () => {
    const live = present(
      (await aws.send(lambda, new GetFunctionCommand({ FunctionName }))).Configuration,
      'a configuration',
    );
    return live.State !== 'Pending' && live.LastUpdateStatus !== 'InProgress' && live;
  });
}

/** Any change of configuration retires a function's environments. Returns its variables. */
async function recycle(caller: Aws, arn: string): Promise<Record<string, string>> {
  // Once begun, this is finished whatever else happens, so that it leaves no drift.
  const aws = caller.with({ signal: undefined, writeAtMostOnce: false });
  const FunctionName = arn.split(':').slice(0, 7).join(':');
  const live = await idleConfiguration(aws, FunctionName);
  const original = (live.Description ?? '').replace(MARK, '');
  // A description too long to mark is cleared for a moment instead.
  const marked = original.length + MARK.length <= LONGEST_DESCRIPTION ? original + MARK : '';
  for (const Description of [marked, original]) {
    await aws.send(lambda, new UpdateFunctionConfigurationCommand({ FunctionName, Description }));
    await idleConfiguration(aws, FunctionName);
  }
  return live.Environment?.Variables ?? {};
}

/** Says true, once the handler has fresh environments, if IAM's lag explains the failure and retries are left. */
export async function recoverFromDenial(
  { aws, site }: ResourceContext,
  serviceToken: string,
  evidence: string,
  attempt: number,
) {
  const denied = DENIED.test(evidence) && !DENIED_ON_PURPOSE.test(evidence);
  if (!denied || attempt > retriesAllowed(site.env) || handlerKind(serviceToken, aws.region) !== 'lambda') return false;
  if (!(await aws.outwaitIam())) return false;
  aws.noteRetry({ call: 'the handler', code: 'AccessDenied', message: 'denied a permission that is only seconds old' });
  site.warn('The handler was denied a permission that is only seconds old; trying again in a fresh environment');
  await aws.exclusively(`recycling ${serviceToken}`, async () => {
    const variables = await recycle(aws, serviceToken);
    await allFinished(USERS_FUNCTIONS.flatMap((name) => variables[name] ?? []).map((arn) => recycle(aws, arn)));
  });
  return true;
}
