import * as v from 'valibot';
import { CrowflyError } from '../../core/errors.ts';
import type { SignalBucket } from './signal-bucket.ts';

const TEXT = v.pipe(v.union([v.string(), v.number(), v.boolean()]), v.transform(String));
const SIGNAL = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    Status: v.picklist(['SUCCESS', 'FAILURE']),
    UniqueId: TEXT,
    Data: v.optional(TEXT, ''),
    Reason: v.optional(TEXT),
  }),
);

/** What has been sent to one handle. Each version of its object is read once. */
export class Signals {
  /** `Data` by `UniqueId`: a signal that is sent again counts once. */
  readonly successes = new Map<string, string>();
  readonly #seen = new Set<string>();

  constructor(
    private readonly bucket: SignalBucket,
    private readonly key: string,
    private readonly warn: (message: string) => void,
  ) {}

  /** Reads in order of arrival until `count` have succeeded. Throws on a failure before that. */
  async reach(count: number): Promise<boolean> {
    for (const version of await this.bucket.versions(this.key)) {
      if (this.successes.size >= count) break;
      if (this.#seen.has(version)) continue;
      this.#seen.add(version);
      const text = (await this.bucket.get(this.key, version))?.text;
      if (text) this.#take(text);
    }
    return this.successes.size >= count;
  }

  #take(text: string): void {
    const result = v.safeParse(SIGNAL, text);
    if (!result.success)
      return this.warn('A signal was ignored: it must be JSON with a Status of SUCCESS or FAILURE, and a UniqueId');
    const { Status, UniqueId, Data, Reason } = result.output;
    if (Status === 'SUCCESS') return void this.successes.set(UniqueId, Data);
    throw new CrowflyError({
      code: 'failure-signal',
      summary: `${JSON.stringify(UniqueId)} signalled a failure`,
      detail: Reason,
      next: 'fix what sent it. A handle keeps its signals, so one that outlives this deploy needs a new construct id.',
    });
  }
}
