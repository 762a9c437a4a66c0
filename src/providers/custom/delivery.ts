import { GetFunctionConfigurationCommand, InvokeCommand } from '@aws-sdk/client-lambda';
import { PublishCommand } from '@aws-sdk/client-sns';
import { AwsError, isAwsError } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { lambda, lambdaInvocation } from '../../aws/services/lambda.ts';
import { sns } from '../../aws/services/sns.ts';
import { MINUTE, SECOND } from '../../core/clock.ts';
import { regionOfArn } from '../../core/environment.ts';
import { CrowflyError } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';

const LONGEST_FUNCTION = 15 * MINUTE;
/** A function's timeout does not count its start. */
const COLD_START = 10 * SECOND;
/** CDK's `Provider` sets this when it has `isComplete`, and then answers long after its function has ended. */
const ANSWERS_LATER = 'WAITER_STATE_MACHINE_ARN';

/** What is known of a handler's run, apart from its response. */
export interface Delivery {
  /** Why the function ended in an error, if it did. */
  readonly crash?: string;
  /** The last 4 KB. */
  readonly log?: string;
}

const LOG_TAIL_BYTES = 4000;

/** Lambda cuts the log anywhere, and what is left of a secret that was cut would not be recognised and masked. */
const wholeLines = (tail: Buffer) =>
  tail.length < LOG_TAIL_BYTES ? tail.toString() : tail.toString().replace(/^.*/, '');

export function handlerKind(serviceToken: string, region: string): 'lambda' | 'sns' {
  const service = serviceToken.split(':')[2];
  if ((service === 'lambda' || service === 'sns') && regionOfArn(serviceToken) === region) return service;
  const summary = `ServiceToken is not the ARN of a Lambda function or an SNS topic in ${region}`;
  throw new CrowflyError({ code: 'bad-property', summary, detail: serviceToken, next: 'correct it.' });
}

function crashOf(payload: string): string {
  try {
    const error: unknown = JSON.parse(payload);
    return isObject(error) && typeof error.errorMessage === 'string' ? error.errorMessage : payload;
  } catch {
    return payload;
  }
}

/** How long after a request was sent its handler may still be at work on it. */
export async function longestRun(aws: Aws, serviceToken: string): Promise<number> {
  if (handlerKind(serviceToken, aws.region) === 'sns') return LONGEST_FUNCTION;
  try {
    const found = await aws.sendIfExists(lambda, new GetFunctionConfigurationCommand({ FunctionName: serviceToken }));
    if (!found) return 0;
    if (found.Environment?.Variables?.[ANSWERS_LATER]) return Infinity;
    return found.Timeout ? found.Timeout * SECOND + COLD_START : LONGEST_FUNCTION;
  } catch (error) {
    // Another account's function can often be invoked but not read.
    if (error instanceof AwsError) return LONGEST_FUNCTION;
    throw error;
  }
}

/** A function is invoked synchronously: that is what shows a crash at once, where CloudFormation waits out its timeout. */
export async function deliver(caller: Aws, serviceToken: string, request: object): Promise<Delivery> {
  // A handler's run is a wait, so it holds no slot. And only the caller can tell whether to send it again.
  const aws = caller.with({ slots: undefined, writeAtMostOnce: true });
  const message = JSON.stringify(request);
  try {
    if (handlerKind(serviceToken, aws.region) === 'sns') {
      await aws.send(
        sns,
        new PublishCommand({
          TopicArn: serviceToken,
          Subject: 'AWS CloudFormation custom resource request',
          Message: message,
        }),
      );
      return {};
    }
    const result = await aws.send(
      lambdaInvocation,
      new InvokeCommand({ FunctionName: serviceToken, Payload: message, LogType: 'Tail' }),
    );
    const log = wholeLines(Buffer.from(result.LogResult ?? '', 'base64'));
    return { log, crash: result.FunctionError && crashOf(result.Payload?.transformToString() ?? '') };
  } catch (cause) {
    if (!isAwsError(cause, 'ResourceNotFoundException') && !isAwsError(cause, 'NotFoundException')) throw cause;
    const next = 'restore the handler, or deploy the resource with a Retain policy so that it needs no Delete.';
    throw new CrowflyError(
      { code: 'missing-handler', summary: `the handler ${serviceToken} does not exist`, next },
      { cause },
    );
  }
}
