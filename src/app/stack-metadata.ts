import { isObject } from '../core/json.ts';
import { LEGACY_TAGS, type Metadata } from './assembly-formats.ts';
import { checkShape } from './json-file.ts';
import type { Annotation } from './stack-artifact.ts';

export interface MetadataEntry {
  /** A construct path, without the leading slash. */
  readonly path: string;
  readonly type: string;
  readonly data?: unknown;
}

const LEVELS = new Map<string, Annotation['level']>([
  ['aws:cdk:error', 'error'],
  ['aws:cdk:warning', 'warning'],
  ['aws:cdk:info', 'info'],
]);

const NESTED_STACK_RESOURCE = /\.NestedStack\/[^/]+\.NestedStackResource$/;

export function entriesOf(metadata: Metadata): MetadataEntry[] {
  return Object.entries(metadata).flatMap(([path, entries]) =>
    entries.map((entry) => ({ ...entry, path: path.replace(/^\//, '') })),
  );
}

export function annotationsOf(entries: readonly MetadataEntry[]): Annotation[] {
  return entries.flatMap(({ path, type, data = '' }): Annotation[] => {
    if (type === 'aws:cdk:asset') {
      const message =
        'this asset was made by LegacyStackSynthesizer, whose assets crowfly cannot publish; use DefaultStackSynthesizer';
      return [{ level: 'error', path, message }];
    }
    const level = LEVELS.get(type);
    // A message that held a token has been resolved to an intrinsic.
    return level ? [{ level, path, message: typeof data === 'string' ? data : JSON.stringify(data) }] : [];
  });
}

export function legacyTagsOf(entries: readonly MetadataEntry[], file: string): Record<string, string> {
  const tags = entries
    .filter(({ type }) => type === 'aws:cdk:stack-tags')
    .flatMap((entry) => checkShape(entry, file, LEGACY_TAGS).data);
  return Object.fromEntries(tags.map(({ Key, Value }) => [Key, Value]));
}

/** The construct path of each logical id. */
export function constructPathsOf(entries: readonly MetadataEntry[], template: Record<string, unknown>) {
  const named = entries.filter(({ type }) => type === 'aws:cdk:logicalId');
  // Nested stacks share their parent's metadata, but have logical ids of their own.
  const nestedScopes = named
    .filter(({ path }) => NESTED_STACK_RESOURCE.test(path))
    .map(({ path }) => path.replace(NESTED_STACK_RESOURCE, '/'));

  const paths = new Map<string, string>();
  for (const { path, data } of named) {
    if (typeof data === 'string' && !nestedScopes.some((scope) => path.startsWith(scope))) paths.set(data, path);
  }
  // An output may share a resource's logical id, so a resource's own word comes last.
  for (const [logicalId, resource] of Object.entries(isObject(template.Resources) ? template.Resources : {})) {
    const path = isObject(resource) && isObject(resource.Metadata) && resource.Metadata['aws:cdk:path'];
    if (typeof path === 'string') paths.set(logicalId, path);
  }
  return Object.fromEntries(paths);
}
