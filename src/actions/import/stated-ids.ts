// The ids that the user gives, in options or in the mapping file of `cdk import`.
import { resolve } from 'node:path';
import * as v from 'valibot';
import { dictionary, readJsonFile } from '../../app/json-file.ts';
import { collecting, CrowflyError, type Problem, throwIfAny } from '../../core/errors.ts';
import { own } from '../../core/json.ts';
import { resourceNamed } from '../../engine/import/naming.ts';
import type { PlannedResource } from '../../plan/planned.ts';
import type { ImportOptions } from './types.ts';

type Parts = Readonly<Record<string, string>>;
type Stated = readonly (readonly [name: string, id: string | Parts])[];

const MAPPING_FILE = {
  name: 'the resource mapping',
  next: 'Write it as { "LogicalId": { "BucketName": "the-name" } }.',
  schema: dictionary(dictionary(v.string())),
};

export async function readStatedIds(cwd: string, { resources = {}, resourceMapping }: ImportOptions): Promise<Stated> {
  if (resourceMapping === undefined) return Object.entries(resources);
  const file = resolve(cwd, resourceMapping);
  const mapped = Object.entries(await readJsonFile(file, MAPPING_FILE));
  if (mapped.length > 0) return [...mapped, ...Object.entries(resources)];
  throw new CrowflyError({
    code: 'bad-id',
    summary: 'the resource mapping is empty',
    at: file,
    next: MAPPING_FILE.next,
  });
}

function identifierFrom(
  { schema: { identifier, type }, provider: { identity } }: PlannedResource,
  parts: Parts,
): string {
  const keys = Object.keys(parts);
  const isAll = (names: readonly string[]) => keys.length === names.length && keys.every((key) => names.includes(key));
  if (isAll(identifier)) return identifier.map((name) => own(parts, name)).join('|');
  if (identity.by === 'name' && isAll([identity.property])) return own(parts, identity.property) ?? '';
  throw new CrowflyError({
    code: 'bad-id',
    summary: `the mapping gives ${keys.join(' and ') || 'nothing'}, but an ${type} is identified by ${identifier.join(' and ')}`,
    next: 'correct the mapping.',
  });
}

export function matchStatedIds(stated: Stated, resources: readonly PlannedResource[]): Map<PlannedResource, string> {
  const problems: Problem[] = [];
  const ids = new Map<PlannedResource, string>();
  for (const [name, value] of stated) {
    collecting(problems, name, () => {
      const resource = resourceNamed(resources, name);
      const id = typeof value === 'string' ? value : identifierFrom(resource, value);
      if (id !== '' && (ids.get(resource) ?? id) === id) return void ids.set(resource, id);
      const summary = id === '' ? 'its id is empty' : `it is given two ids, ${ids.get(resource)} and ${id}`;
      throw new CrowflyError({ code: 'bad-id', summary, next: 'give it one.' });
    });
  }
  throwIfAny(problems);
  return ids;
}
