import { deserialize } from './format.ts';
import type { Journal } from './journal.ts';
import type { StoredState } from './store.ts';

/** The leases that outlast a run, by the location of their state. While one is ours, its state need not be read. */
export class KeptLeases {
  readonly #journals = new Map<string, Journal>();

  /** What other users are told holds their stack. */
  constructor(readonly operation: string) {}

  keep(location: string, journal: Journal): void {
    this.#journals.set(location, journal);
  }

  holds(location: string): boolean {
    return this.#journals.get(location)?.isOpen === true;
  }

  /** The state as it was last stored, and the journal that holds it. Undefined if it has to be read. */
  async recall(location: string): Promise<{ stored: StoredState; journal: Journal } | undefined> {
    const journal = this.#journals.get(location);
    if (!journal?.isOpen) return undefined;
    try {
      await journal.confirm();
    } catch {
      await journal.handOver();
      return undefined;
    }
    const { text, version } = journal.snapshot();
    if (version === undefined) return undefined;
    return { stored: { state: deserialize(text, location).state, text, version }, journal };
  }

  /** Renews those that were last written before `time`. False if one could not be, so that its state is in doubt. */
  async heldSince(time: number): Promise<boolean> {
    const quiet = [...this.#journals.values()].filter((journal) => journal.isOpen && journal.writtenAt < time);
    const renew = (journal: Journal) =>
      journal.durable().then(
        () => true,
        () => journal.handOver().then(() => false),
      );
    return (await Promise.all(quiet.map(renew))).every(Boolean);
  }

  /** A lease that cannot be released runs out by itself. */
  async release(): Promise<void> {
    const journals = [...this.#journals.values()];
    this.#journals.clear();
    await Promise.allSettled(journals.map((journal) => journal.close('store')));
  }
}
