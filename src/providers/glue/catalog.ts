// What databases and tables share.
import { GetDatabasesCommand } from '@aws-sdk/client-glue';
import type { Aws } from '../../aws/aws.ts';
import { glue } from '../../aws/services/glue.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { Creation } from '../provider.ts';

const LONGEST_STEM = 200;

/** A template can give the name in two places. Without either, it is made from the token, the same at every attempt. */
export function nameOf(
  { site, token }: Creation<unknown>,
  given: Readonly<Record<string, string | undefined>>,
): string {
  const [name, other = name] = Object.values(given).filter((value) => value !== undefined);
  if (name === other) return name ?? `${site.logicalId.toLowerCase().slice(0, LONGEST_STEM)}-${token.slice(-12)}`;
  throw new CrowflyError({
    code: 'invalid-property',
    summary: `${Object.keys(given).join(' and ')} differ: "${name}" and "${other}"`,
    next: 'make them the same, or remove one.',
  });
}

export function databaseNames(aws: Aws): Promise<string[]> {
  return aws.all(
    glue,
    (NextToken) => new GetDatabasesCommand({ NextToken }),
    (page) => [page.DatabaseList?.flatMap(({ Name }) => Name ?? []), page.NextToken],
  );
}
