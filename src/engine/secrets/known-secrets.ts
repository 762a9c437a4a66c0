import type { Problem } from '../../core/errors.ts';
import { mapStrings } from '../../core/json.ts';
import { MASK } from '../../core/secret-text.ts';

/** Shorter than this, a value turns up inside other text by chance. */
export const SHORTEST_TELLING = 4;

/** Every secret value that this run has seen. */
export class KnownSecrets {
  /** Sealed values, by address. */
  readonly sealed = new Map<string, string>();
  readonly #values = new Set<string>();

  note(value: string): void {
    if (value.length < SHORTEST_TELLING) return;
    for (const form of [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value.toWellFormed())])
      this.#values.add(form);
  }

  /** AWS quotes what it was sent in its error messages: the one way in which a secret's value comes back as text. */
  mask(text: string): string {
    const longestFirst = [...this.#values].sort((a, b) => b.length - a.length);
    return longestFirst.reduce((rest, value) => rest.replaceAll(value, MASK), text);
  }

  maskProblem(problem: Problem): Problem {
    return { ...mapStrings(problem, (text) => this.mask(text)), code: problem.code, at: problem.at };
  }
}
