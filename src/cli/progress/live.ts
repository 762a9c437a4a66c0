import { createLogUpdate } from 'log-update';
import type { Event } from '../../core/events.ts';
import { eventLines } from '../render/events.ts';
import { paint, type Line } from '../render/line.ts';
import type { Screen } from '../screen.ts';
import { Board, FRAME_MS } from './board.ts';
import type { Progress } from './progress.ts';

/** The rest is on the board, or not worth a line. */
function scrolls(event: Event): boolean {
  return event.event === 'step' ? event.status === 'done' || event.status === 'slow' : event.event !== 'phase';
}

/** A block that is redrawn in place, with what is finished scrolling away above it. Events only wait for a frame. */
export class LiveProgress implements Progress {
  #board: Board;
  readonly #block: ReturnType<typeof createLogUpdate>;
  #finished: Line[] = [];
  #timer: NodeJS.Timeout | undefined;
  #drawn = false;

  constructor(
    private readonly screen: Screen,
    startedAt: number,
  ) {
    this.#board = new Board(startedAt);
    this.#block = createLogUpdate(screen.stream);
    this.#start();
  }

  tell(event: Event): void {
    if (event.event === 'round-ended') this.#finished.push(...this.#board.failures);
    if (event.event === 'round' || event.event === 'round-ended') this.#board = new Board(event.time);
    this.#board.record(event);
    if (event.event === 'phase' && event.phase === 'rolling-back') this.#finished.push(...eventLines(event, 0));
    if (scrolls(event)) this.#finished = this.#finished.concat(eventLines(event, this.screen.width));
  }

  async aside<T>(work: () => Promise<T>): Promise<T> {
    this.#stop();
    try {
      return await work();
    } finally {
      this.#start();
    }
  }

  close(): void {
    this.#finished.push(...this.#board.failures.splice(0));
    this.#stop();
  }

  #start(): void {
    this.#timer = setInterval(() => this.#draw(), FRAME_MS).unref();
  }

  #stop(): void {
    clearInterval(this.#timer);
    this.#scroll();
    this.#block.done();
  }

  #scroll(): void {
    if (this.#drawn) this.#block.clear();
    this.#drawn = false;
    this.screen.print(this.#finished.splice(0));
  }

  #draw(): void {
    const lines = this.#board.draw(Date.now(), this.screen);
    // Corked, the erasing and the redrawing arrive together, and do not flicker.
    this.screen.stream.cork();
    if (this.#finished.length > 0) this.#scroll();
    if (lines.length > 0) this.#block(paint(lines, this.screen.colour).trimEnd());
    this.#drawn = lines.length > 0;
    this.screen.stream.uncork();
  }
}
