interface Waiter {
  readonly priority: number;
  readonly admit: () => void;
}

/** Callers waiting their turn: highest priority first, then first come. */
export class WaitingLine {
  readonly #waiters: Waiter[] = [];

  get length(): number {
    return this.#waiters.length;
  }

  join(priority: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const leave = () => {
        this.#waiters.splice(this.#waiters.indexOf(waiter), 1);
        reject(signal?.reason);
      };
      const waiter = {
        priority,
        admit: () => {
          signal?.removeEventListener('abort', leave);
          resolve();
        },
      };
      signal?.addEventListener('abort', leave, { once: true });
      this.#waiters.splice(this.#waiters.findLastIndex((other) => other.priority >= priority) + 1, 0, waiter);
    });
  }

  /** False when nobody was waiting. */
  admitNext(): boolean {
    const next = this.#waiters.shift();
    next?.admit();
    return next !== undefined;
  }
}

/** Lets a fixed number of tasks run at once. */
export class Slots {
  readonly #line = new WaitingLine();
  #free: number;

  constructor(count: number) {
    this.#free = count;
  }

  get isFull(): boolean {
    return this.#free <= 0;
  }

  async run<T>(task: () => Promise<T>, turn: { priority?: number; signal?: AbortSignal } = {}): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await this.#line.join(turn.priority ?? 0, turn.signal);
    try {
      return await task();
    } finally {
      if (!this.#line.admitNext()) this.#free++;
    }
  }
}
