import { splitText, stepNamer } from '../../core/timing-text.ts';
import type { Timing } from '../../core/timing.ts';
import { dim, type Line } from './line.ts';

const MOST_NAMED = 3;

/** The longest steps of the path, in order, with a mark where others are left out. */
function pathText({ steps, criticalPath }: Timing): string {
  const longest = criticalPath.toSorted((a, b) => b.to - b.from - (a.to - a.from)).slice(0, MOST_NAMED);
  const nameOf = stepNamer(steps);
  const names = criticalPath.map((link) => {
    const step = longest.includes(link) ? steps.find(({ key }) => key === link.step) : undefined;
    return step && nameOf(step);
  });
  const shown = names.filter((name, i) => name !== undefined || i === 0 || names[i - 1] !== undefined);
  return shown.map((name) => name ?? '…').join(' → ') || 'none';
}

export function timingLine(timing: Timing): Line {
  const { total, parts } = splitText(timing);
  const sum = parts.map(({ name, time }) => `${time} ${name}`).join(' + ');
  return [dim(`Time: ${total} = ${sum}. Critical path: ${pathText(timing)}`)];
}
