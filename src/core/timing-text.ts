// Wording that the terminal and the report share.
import { shortPath } from './plan-text.ts';
import type { StepTiming, TimeSplit, Timing } from './timing.ts';

const SHARES = {
  synthesis: 'synthesis',
  aws: 'AWS',
  crowfly: 'crowfly',
  prompt: 'at the prompt',
  lock: 'waiting for a lock',
} satisfies Record<keyof TimeSplit, string>;

/** Names a step briefly: without its stack if there is only one, and with its action if that undoes something. */
export function stepNamer(steps: readonly StepTiming[]): (step: StepTiming) => string {
  const oneStack = steps.every(({ stack }) => stack === steps[0]?.stack);
  return ({ action, path, stack }) =>
    `${action === 'delete' || action === 'restore' ? `${action} ` : ''}${shortPath(path, oneStack ? stack : undefined)}`;
}

/** Keeps its tenths however long it is, so that parts can be seen to add up. */
function tenthsText(tenths: number): string {
  const seconds = ((tenths % 600) / 10).toFixed(1);
  return tenths < 600 ? `${seconds}s` : `${Math.floor(tenths / 600)}m${seconds.padStart(4, '0')}s`;
}

/** The total and its parts as text. Those nearest to the next tenth are rounded up, until the parts make the total. */
export function splitText({ total, split }: Pick<Timing, 'total' | 'split'>) {
  const shares = (Object.keys(SHARES) as (keyof TimeSplit)[]).filter(
    (share) => split[share] > 0 || (share !== 'prompt' && share !== 'lock'),
  );
  const tenths = (ms: number) => Math.floor(ms / 100);
  const missing = shares.reduce((rest, share) => rest - tenths(split[share]), tenths(total));
  const roundedUp = shares.toSorted((a, b) => (split[b] % 100) - (split[a] % 100)).slice(0, missing);
  const parts = shares.map((share) => ({
    share,
    name: SHARES[share],
    time: tenthsText(tenths(split[share]) + (roundedUp.includes(share) ? 1 : 0)),
  }));
  return { total: tenthsText(tenths(total)), parts };
}
