import { type Clock, systemClock } from './clock.ts';
import type { TimeSplit } from './timing.ts';

/** When several are under way at once, the first of them gets the time. When none is, crowfly does. */
const CLAIMANTS = ['prompt', 'lock', 'synthesis', 'aws'] as const;

type Claimant = (typeof CLAIMANTS)[number];

const zeros = (): Record<Claimant, number> => ({ prompt: 0, lock: 0, synthesis: 0, aws: 0 });

/** Splits wall time between whoever is being waited for. */
export class Stopwatch {
  readonly #underWay = zeros();
  #spent = zeros();
  /** The part of `#spent.aws` in which this process had nothing to do. */
  #idleForAws = 0;
  #last: { at: number; idle: number };

  constructor(private readonly clock: Clock) {
    this.#last = this.#reading();
  }

  /** Returns the function that ends the claim. */
  claim(claimant: Claimant): () => void {
    this.#change(claimant, 1);
    return () => this.#change(claimant, -1);
  }

  async during<T>(claimant: Claimant, work: () => Promise<T>): Promise<T> {
    const release = this.claim(claimant);
    try {
      return await work();
    } finally {
      release();
    }
  }

  reset(): void {
    this.#charge();
    this.#spent = zeros();
    this.#idleForAws = 0;
  }

  /** `startedAt` may be before the last reset. The time between the two is crowfly's. */
  read(startedAt: number): { total: number; split: TimeSplit } {
    this.#charge();
    const { synthesis, prompt, lock } = this.#spent;
    // Our own computing is not AWS's time, even while a call is out.
    const aws = Math.min(this.#spent.aws, Math.round(this.#idleForAws));
    const claimed = synthesis + aws + prompt + lock;
    const crowfly = Math.max(0, this.#last.at - startedAt - claimed);
    return { total: claimed + crowfly, split: { synthesis, aws, crowfly, prompt, lock } };
  }

  #change(claimant: Claimant, by: number): void {
    this.#charge();
    this.#underWay[claimant] += by;
  }

  #charge(): void {
    const before = this.#last;
    this.#last = this.#reading();
    const claimant = CLAIMANTS.find((name) => this.#underWay[name] > 0);
    if (claimant) this.#spent[claimant] += Math.max(0, this.#last.at - before.at);
    if (claimant === 'aws') this.#idleForAws += this.#last.idle - before.idle;
  }

  #reading() {
    const at = this.clock.now();
    // The event loop's idle time says nothing about a clock that is not the machine's.
    return { at, idle: this.clock === systemClock ? performance.nodeTiming.idleTime : at };
  }
}
