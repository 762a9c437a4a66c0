// What preload/probe.cjs saw of one run of the app.
import { realpathSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import * as v from 'valibot';

const COPIED = v.object({
  source: v.string(),
  /** Exclusions, ignore mode, symlink rule and salt, in the form that this aws-cdk-lib takes. */
  options: v.unknown(),
  hashType: v.string(),
  hash: v.string(),
  staged: v.string(),
  /** The `core/lib` directory of the aws-cdk-lib that staged it. */
  library: v.string(),
});

const path = v.optional(v.string());
const FACT = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ read: path, wrote: path, bundled: path, copied: v.optional(COPIED) }),
);

export type CopiedAsset = v.InferOutput<typeof COPIED>;

export interface Observation {
  readonly copied: readonly CopiedAsset[];
  /** The source directories of bundled assets. */
  readonly bundled: readonly string[];
  /** Apart from the reading that staging does. */
  readonly reads: ReadonlySet<string>;
  readonly writes: ReadonlySet<string>;
}

export function realPathOf(file: string): string {
  try {
    return realpathSync(file);
  } catch {
    return file;
  }
}

export function withProbe(env: NodeJS.ProcessEnv, log: string): NodeJS.ProcessEnv {
  const probe = fileURLToPath(new URL('preload/probe.cjs', import.meta.url));
  const NODE_OPTIONS = `${env.NODE_OPTIONS ?? ''} --require ${JSON.stringify(probe)}`.trim();
  return { ...env, NODE_OPTIONS, CROWFLY_PROBE_LOG: log };
}

/** Empties the log. */
export async function takeObservation(log: string): Promise<Observation> {
  const lines = (await readFile(log, 'utf8').catch(() => '')).split('\n').filter(Boolean);
  await rm(log, { force: true });
  const parsed = lines.map((line) => v.safeParse(FACT, line));
  const facts = parsed.flatMap((fact) => (fact.success ? fact.output : []));
  const paths = (kind: 'read' | 'wrote' | 'bundled') =>
    facts.flatMap((fact) => fact[kind] ?? []).flatMap((file) => [file, realPathOf(file)]);
  return {
    // With a fact missing, nothing can be proven.
    copied: facts.length === lines.length ? facts.flatMap(({ copied }) => copied ?? []) : [],
    bundled: paths('bundled'),
    reads: new Set(paths('read')),
    writes: new Set(paths('wrote')),
  };
}
