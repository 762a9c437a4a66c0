// Everything that aws-cdk-lib's built-in validation of a stack depends on.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as v from 'valibot';
import { SYNTHESIZE_AGAIN } from './assembly-formats.ts';
import { readOptionalJsonFile } from './json-file.ts';
import type { StackArtifact } from './stack-artifact.ts';

const TREE = {
  name: 'the construct tree',
  schema: v.object({
    tree: v.object({ constructInfo: v.optional(v.object({ fqn: v.string(), version: v.string() })) }),
  }),
  next: SYNTHESIZE_AGAIN,
};

/** The release of aws-cdk-lib that wrote the assembly, if it says so. */
export async function libraryVersionOf(directory: string): Promise<string | undefined> {
  const app = (await readOptionalJsonFile(join(directory, 'tree.json'), TREE))?.tree.constructInfo;
  return app?.fqn.startsWith('aws-cdk-lib.') ? app.version : undefined;
}

const HASH = /[0-9a-f]{64}|(?<=CurrentVersion[0-9A-F]{8})[0-9a-f]{32}/g;

/** The same for two stacks that differ only in asset hashes, and in the ids that functions' versions take from them. */
export async function fingerprintOf(stack: StackArtifact, libraryVersion: string): Promise<string> {
  const { account, region, template, constructPaths, acknowledgements, fileAssets, imageAssets } = stack;
  const nestedFiles = fileAssets.flatMap(({ source }) =>
    source.packaging === 'file' && source.path.endsWith('.nested.template.json') ? source.path : [],
  );
  const nested = await Promise.all(nestedFiles.toSorted().map((file) => readFile(file, 'utf8')));
  const assetHashes = new Set([...fileAssets, ...imageAssets].flatMap(({ id }) => id.match(HASH) ?? []));

  // Hashes are numbered, not blanked: a rule may care whether two values are equal.
  const numbers = new Map<string, number>();
  const facts = [libraryVersion, account, region, template, nested, constructPaths, acknowledgements];
  const text = JSON.stringify(facts).replace(HASH, (hash) => {
    if (hash.length === 64 && !assetHashes.has(hash)) return hash;
    if (!numbers.has(hash)) numbers.set(hash, numbers.size);
    return `\0${numbers.get(hash)}\0`;
  });
  return createHash('sha256').update(text).digest('hex');
}
