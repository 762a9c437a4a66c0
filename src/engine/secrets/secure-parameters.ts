// A secret of any size or content as numbered, base64-encoded parts, each of which fits SSM's free tier.
import { DeleteParametersCommand, GetParametersByPathCommand, PutParameterCommand } from '@aws-sdk/client-ssm';
import type { Aws } from '../../aws/aws.ts';
import { ssm } from '../../aws/services/ssm.ts';
import { chunks } from '../../core/collections.ts';
import { CrowflyError } from '../../core/errors.ts';

const PART = /.{1,4000}/g;
const DELETE_BATCH = 10;

const parametersUnder = (aws: Aws, Path: string, WithDecryption: boolean) =>
  aws.all(
    ssm,
    (NextToken) => new GetParametersByPathCommand({ Path, Recursive: true, WithDecryption, NextToken }),
    (page) => [page.Parameters, page.NextToken],
  );

const isWhole = (parts: readonly string[]) => parts[0]?.endsWith(`-of-${parts.length}`) === true;

export async function writeSecret(aws: Aws, path: string, secret: string): Promise<void> {
  const parts = Buffer.from(secret).toString('base64').match(PART) ?? [];
  for (const [i, Value] of parts.entries()) {
    const Name = `${path}/${i + 1}-of-${parts.length}`;
    await aws.send(ssm, new PutParameterCommand({ Name, Value, Type: 'SecureString', Overwrite: true }));
  }
}

export async function readSecret(aws: Aws, path: string): Promise<string> {
  const found = await parametersUnder(aws, path, true);
  const parts = found.map((_, i) => found.find(({ Name }) => Name === `${path}/${i + 1}-of-${found.length}`)?.Value);
  if (parts.length > 0 && !parts.includes(undefined)) return Buffer.from(parts.join(''), 'base64').toString();
  throw new CrowflyError({
    code: 'missing-sealed-secret',
    summary: `a secret that crowfly kept in SSM, under ${path}, is gone`,
    next: 'give the NoEcho parameter again with --parameters.',
  });
}

/** Deletes what is under `under`, apart from `keptPaths`. Returns those of them that are not there. */
export async function keepOnly(aws: Aws, under: string, keptPaths: readonly string[]): Promise<string[]> {
  const names = (await parametersUnder(aws, under, false)).flatMap(({ Name }) => Name ?? []);
  const unwanted = names.filter((name) => !keptPaths.some((path) => name.startsWith(`${path}/`)));
  for (const Names of chunks(unwanted, DELETE_BATCH)) await aws.send(ssm, new DeleteParametersCommand({ Names }));
  return keptPaths.filter((path) => !isWhole(names.filter((name) => name.startsWith(`${path}/`))));
}
