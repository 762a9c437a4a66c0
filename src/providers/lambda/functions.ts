// Naming and listing functions, which every Lambda provider does.
import {
  type FunctionConfiguration,
  ListAliasesCommand,
  ListFunctionsCommand,
  ListVersionsByFunctionCommand,
} from '@aws-sdk/client-lambda';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { lambda, parseFunction } from '../../aws/services/lambda.ts';
import { allFinished } from '../../core/collections.ts';
import { arnOf, type Environment } from '../../core/environment.ts';
import { CrowflyError } from '../../core/errors.ts';

export const LATEST = '$LATEST';

function partsOf(reference: string) {
  const parts = parseFunction(reference);
  if (parts) return parts;
  throw new CrowflyError({
    code: 'invalid-function-name',
    summary: `${JSON.stringify(reference)} does not name a Lambda function`,
    next: "give the function's name or its ARN.",
  });
}

/** One spelling for every way to name a function. A version or alias is kept. */
export function functionArn(environment: Environment, reference: string): string {
  const { account = environment.account, name, qualifier } = partsOf(reference);
  if (reference.startsWith('arn:')) return reference;
  return arnOf({ ...environment, account }, 'lambda', `function:${name}${qualifier ? `:${qualifier}` : ''}`);
}

/** A function's ARN, as the two members that requests take. */
export function splitArn(arn: string): { FunctionName: string; Qualifier?: string } {
  const { qualifier } = partsOf(arn);
  return qualifier
    ? { FunctionName: arn.slice(0, -qualifier.length - 1), Qualifier: qualifier }
    : { FunctionName: arn };
}

/** The ARN of a version or alias, as the two members that requests take. */
export function splitQualifiedArn(arn: string) {
  const { FunctionName, Qualifier } = splitArn(arn);
  return { FunctionName, Qualifier: present(Qualifier, `a version or alias in ${arn}`) };
}

/** A live ARN in the template's spelling, if both mean the same function. */
export function asWritten(environment: Environment, arn: string, written: string | undefined): string {
  return written !== undefined && functionArn(environment, written) === arn ? written : arn;
}

export async function functionNames(aws: Aws): Promise<string[]> {
  const functions = await aws.all(
    lambda,
    (Marker) => new ListFunctionsCommand({ Marker }),
    (page) => [page.Functions, page.NextMarker],
  );
  return functions.flatMap(({ FunctionName }) => FunctionName ?? []);
}

/** What `look` finds on each function of the region, in one list. */
export async function acrossFunctions(aws: Aws, look: (name: string) => Promise<string[]>): Promise<string[]> {
  return (await allFinished((await functionNames(aws)).map(look))).flat();
}

/** `$LATEST` is among them. */
export function versionsOf(aws: Aws, reference: string): Promise<FunctionConfiguration[]> {
  return aws.all(
    lambda,
    (Marker) => new ListVersionsByFunctionCommand({ FunctionName: partsOf(reference).name, Marker }),
    (page) => [page.Versions, page.NextMarker],
  );
}

export const isNumbered = ({ Version = '' }: FunctionConfiguration) => /^\d+$/.test(Version);

export async function versionArns(aws: Aws, name: string): Promise<string[]> {
  return (await versionsOf(aws, name)).filter(isNumbered).flatMap(({ FunctionArn }) => FunctionArn ?? []);
}

export async function aliasArns(aws: Aws, FunctionName: string): Promise<string[]> {
  const aliases = await aws.all(
    lambda,
    (Marker) => new ListAliasesCommand({ FunctionName, Marker }),
    (page) => [page.Aliases, page.NextMarker],
  );
  return aliases.flatMap(({ AliasArn }) => AliasArn ?? []);
}
