import { durationText } from '../../core/duration.ts';
import type { Event } from '../../core/events.ts';
import { eventLines } from '../render/events.ts';
import { jsonText } from '../render/json.ts';
import { dim } from '../render/line.ts';
import type { Screen } from '../screen.ts';

/** Shows a run's events as they happen. */
export interface Progress {
  tell(event: Event): void;
  /** Leaves the terminal to `work` until it is done. */
  aside?<T>(work: () => Promise<T>): Promise<T>;
  close?(): void;
}

export const jsonProgress = (screen: Screen): Progress => ({ tell: (event) => screen.write(jsonText(event)) });

/** A line for each event, with the time since the start on those that mark progress. */
export const logProgress = (screen: Screen, startedAt: number): Progress => ({
  tell(event) {
    const timed = event.event === 'step' || event.event === 'phase';
    const stamp = timed ? [dim(`${durationText(event.time - startedAt).padStart(6)} `)] : [];
    screen.print(eventLines(event, screen.width).map((line) => [...stamp, ...line]));
  },
});
