import { hasPassed, type Timing } from './timing.ts';

/** The in-progress status of a resource that does one thing at a time. */
export class Activity {
  #status: string | undefined;
  #until = 0;

  constructor(private readonly timing: Timing) {}

  /** `ms` is how long it takes on AWS. */
  begin(status: string, ms: number): this {
    this.#status = status;
    this.#until = this.timing.after(ms);
    return this;
  }

  /** Undefined once it is done. */
  get status(): string | undefined {
    return hasPassed(this.#until) ? undefined : this.#status;
  }

  get isDeleted(): boolean {
    return this.#status === 'deleting' && hasPassed(this.#until);
  }
}
