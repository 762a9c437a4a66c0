import type { Clock } from '../core/clock.ts';
import type { Aws } from './aws.ts';

/** A describe call that takes several ids. */
export interface Batch<Item> {
  /** Lookups with the same key can share a call. */
  readonly key: string;
  readonly maxIds: number;
  /** Must not fail because one of the ids is unknown. */
  describe(aws: Aws, ids: string[]): Promise<readonly Item[]>;
  idOf(item: Item): string | undefined;
}

/** However many resources of a kind are being waited for, their polls are at least this many milliseconds apart. */
const SPACING = 200;

/** Gathers lookups into shared calls. A call is always sent after the lookups that it answers, so none is stale. */
export class Batcher<Item> {
  #gathering: { ids: Set<string>; items: Promise<readonly Item[]> } | undefined;
  #nextAt = 0;

  constructor(private readonly clock: Clock) {}

  async lookUp(aws: Aws, batch: Batch<Item>, id: string): Promise<Item | undefined> {
    if (!this.#gathering || this.#gathering.ids.size >= batch.maxIds) {
      const ids = new Set<string>();
      this.#gathering = { ids, items: this.#send(aws, batch, ids) };
    }
    this.#gathering.ids.add(id);
    return (await this.#gathering.items).find((item) => batch.idOf(item) === id);
  }

  async #send(aws: Aws, batch: Batch<Item>, ids: Set<string>): Promise<readonly Item[]> {
    const sendAt = Math.max(this.clock.now(), this.#nextAt);
    this.#nextAt = sendAt + SPACING;
    await this.clock.sleep(sendAt - this.clock.now());
    if (this.#gathering?.ids === ids) this.#gathering = undefined;
    return batch.describe(aws, [...ids]);
  }
}
