import { cp, mkdir, mkdtemp, symlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { ROOT } from './processes.ts';

/** A copy that may be edited, in which this repository's packages, and crowfly itself, count as installed. */
export async function copyOfExample(name: string, scratch: string): Promise<string> {
  const parent = await mkdtemp(join(scratch, 'example-'));
  const copy = join(parent, name);
  const filter = (path: string) => !['node_modules', 'cdk.out'].includes(basename(path));
  await cp(join(ROOT, 'examples', name), copy, { recursive: true, filter });
  await symlink(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  await mkdir(join(parent, 'node_modules'));
  await symlink(ROOT, join(parent, 'node_modules/crowfly'));
  return copy;
}
