import { type Clock, SECOND } from '../core/clock.ts';
import { WaitingLine } from '../core/slots.ts';
import type { RateLimit } from './service.ts';

/** Keeps calls under one quota, most urgent first. It slows down when AWS throttles anyway: others share the quota. */
export class Pacer {
  readonly #clock: Clock;
  readonly #limit: RateLimit;
  readonly #line = new WaitingLine();
  #perSecond: number;
  #tokens: number;
  #refilledAt: number;
  #serving = false;

  constructor(limit: RateLimit, clock: Clock) {
    this.#clock = clock;
    this.#limit = limit;
    this.#perSecond = limit.perSecond;
    this.#tokens = this.#burst;
    this.#refilledAt = clock.now();
  }

  async take(priority: number, signal?: AbortSignal): Promise<void> {
    const turn = this.#line.join(priority, signal);
    if (!this.#serving) void this.#serve();
    await turn;
  }

  /** Whether any call is waiting for its turn. */
  get isHoldingBack(): boolean {
    return this.#serving;
  }

  throttled(): void {
    this.#refill();
    this.#tokens = Math.min(this.#tokens, 0);
    this.#perSecond = Math.max(this.#limit.perSecond / 10, this.#perSecond * 0.9);
  }

  accepted(): void {
    this.#perSecond = Math.min(this.#limit.perSecond, this.#perSecond + this.#limit.perSecond / 20);
  }

  get #burst(): number {
    return Math.max(1, this.#limit.burst ?? this.#limit.perSecond);
  }

  #refill(): void {
    const now = this.#clock.now();
    this.#tokens = Math.min(
      this.#burst,
      this.#tokens + (Math.max(0, now - this.#refilledAt) * this.#perSecond) / SECOND,
    );
    this.#refilledAt = now;
  }

  async #serve(): Promise<void> {
    this.#serving = true;
    while (this.#line.length > 0) {
      this.#refill();
      if (this.#tokens < 1) await this.#clock.sleep(Math.ceil(((1 - this.#tokens) * SECOND) / this.#perSecond));
      else if (this.#line.admitNext()) this.#tokens--;
    }
    this.#serving = false;
  }
}
