// What earlier syntheses of an app showed. It only predicts and spares work, so losing it costs only time.
import * as v from 'valibot';
import { Memory } from '../aws/memory.ts';
import { cacheDirectory } from '../core/cache-directory.ts';
import { sameJson } from '../core/json.ts';

const REMEMBERED_STACK = v.object({
  path: v.string(),
  stackName: v.string(),
  topLevel: v.boolean(),
  account: v.optional(v.string()),
  region: v.optional(v.string()),
  dependencies: v.array(v.string()),
  types: v.array(v.string()),
});

const VERDICT = v.object({
  path: v.string(),
  /** Fingerprints that passed validation, latest last. */
  passed: v.array(v.string()),
  /** It has errors that it acknowledges, so only the app can pass it. */
  waived: v.boolean(),
});

const RECOLLECTION = v.object({
  stacks: v.array(REMEMBERED_STACK),
  gate: v.optional(v.boolean()),
  verdicts: v.array(VERDICT),
});

export type RememberedStack = v.InferOutput<typeof REMEMBERED_STACK>;
export type Verdict = v.InferOutput<typeof VERDICT>;
type Recollection = v.InferOutput<typeof RECOLLECTION>;

export class AppMemory {
  private constructor(
    private readonly store: Memory,
    private readonly project: string,
    public known: Readonly<Recollection>,
  ) {}

  static async open({ cwd, env }: { cwd: string; env: NodeJS.ProcessEnv }): Promise<AppMemory> {
    const store = new Memory(cacheDirectory(env), 'synthesis');
    const found = v.safeParse(RECOLLECTION, await store.recallDocument(cwd, Infinity));
    return new AppMemory(store, cwd, found.success ? found.output : { stacks: [], verdicts: [] });
  }

  async learn(news: Partial<Recollection>): Promise<void> {
    const before = this.known;
    this.known = { ...before, ...news };
    if (!sameJson(before, this.known)) await this.store.rememberDocument(this.project, this.known);
  }
}
