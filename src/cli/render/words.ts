export { shortPath } from '../../actions/security-changes.ts';
import { HOUR, MINUTE, SECOND } from '../../core/clock.ts';

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function durationText(ms: number): string {
  const whole = (unit: number, within = Infinity) => String(Math.floor((ms % within) / unit));
  if (ms < MINUTE) return `${(Math.floor(Math.max(0, ms) / 100) / 10).toFixed(1)}s`;
  if (ms < HOUR) return `${whole(MINUTE)}m${whole(SECOND, MINUTE).padStart(2, '0')}s`;
  return `${whole(HOUR)}h${whole(MINUTE, HOUR).padStart(2, '0')}m`;
}

export const shortType = (type: string) => type.replace(/^AWS::/, '');
