import { entryOf } from '../../core/collections.ts';
import { Unknown } from '../../core/value.ts';

interface Entry {
  readonly arrival: Promise<void>;
  result?: { value: unknown } | { error: unknown };
}

/**
 * Lets pure, synchronous code ask AWS. A question that has no answer yet reads as unknown and is fetched; `settle`
 * then runs the code again. Answers hold for the whole run, so applying sees what planning saw.
 */
export class Answers {
  readonly #entries = new Map<string, Entry>();
  #awaited = new Set<Promise<void>>();

  get<T>(question: string, fetch: () => Promise<T>): T | Unknown {
    const entry = entryOf(this.#entries, question, () => {
      const made: Entry = {
        arrival: fetch().then(
          (value) => void (made.result = { value }),
          (error: unknown) => void (made.result = { error }),
        ),
      };
      return made;
    });
    if (!entry.result) {
      this.#awaited.add(entry.arrival);
      return new Unknown(question);
    }
    if ('error' in entry.result) throw entry.result.error;
    return entry.result.value as T;
  }

  /** The result of `compute`, or its failure, from a run of it in which every question had its answer. */
  async settle<T>(compute: () => T): Promise<T> {
    for (;;) {
      const awaited = (this.#awaited = new Set());
      try {
        const result = compute();
        if (awaited.size === 0) return result;
      } catch (error) {
        if (awaited.size === 0) throw error;
      }
      await Promise.all(awaited);
    }
  }
}
