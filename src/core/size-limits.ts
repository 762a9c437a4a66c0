// How large things may be. docs/limits.md states these.
import { CrowflyError } from './errors.ts';

const MEBIBYTE = 2 ** 20;

const LIMITS = {
  template: { mebibytes: 32, next: 'move large values into assets, or split the stack.' },
  state: { mebibytes: 64, next: 'move large values into assets, or split the stack.' },
  // The most that S3 takes in one request.
  asset: { mebibytes: 5120, next: 'exclude what it does not need, or upload it by other means.' },
};

export type Limited = keyof typeof LIMITS;

export function checkSize(kind: Limited, bytes: number, at: string): void {
  const { mebibytes, next } = LIMITS[kind];
  if (bytes <= mebibytes * MEBIBYTE) return;
  const summary = `the ${kind} comes to ${Math.ceil(bytes / MEBIBYTE)} MiB, and the limit is ${mebibytes} MiB`;
  throw new CrowflyError({ code: `${kind}-too-large`, summary, at, next });
}
