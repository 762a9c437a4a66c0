import type { Shape, TimestampFormat } from './shape.ts';

export const NUMBER_TYPES: ReadonlySet<string | undefined> = new Set(['integer', 'long', 'float', 'double']);

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** A scalar from its text. Text that is not of the shape's type stays text, for the check to refuse. */
export function decodeText({ type }: Shape, text: string): unknown {
  if (NUMBER_TYPES.has(type)) return NUMBER.test(text) ? Number(text) : text;
  if (type === 'boolean') return /^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : text;
  if (type === 'blob') return Buffer.from(text, 'base64');
  if (type !== 'timestamp') return text;
  const date = new Date(NUMBER.test(text) ? Math.round(Number(text) * 1000) : text);
  return Number.isNaN(date.getTime()) ? text : date;
}

export function encodeText(shape: Shape, value: unknown, usualFormat: TimestampFormat = 'iso8601'): string {
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (!(value instanceof Date)) return String(value);
  const format = shape.timestampFormat ?? usualFormat;
  if (format === 'unixTimestamp') return String(value.getTime() / 1000);
  return format === 'rfc822' ? value.toUTCString() : value.toISOString();
}
