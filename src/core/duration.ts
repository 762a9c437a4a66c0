import { HOUR, MINUTE, SECOND } from './clock.ts';

export function durationText(ms: number): string {
  const whole = (unit: number, within = Infinity) => String(Math.floor((ms % within) / unit));
  if (ms < MINUTE) return `${(Math.floor(Math.max(0, ms) / 100) / 10).toFixed(1)}s`;
  if (ms < HOUR) return `${whole(MINUTE)}m${whole(SECOND, MINUTE).padStart(2, '0')}s`;
  return `${whole(HOUR)}h${whole(MINUTE, HOUR).padStart(2, '0')}m`;
}
