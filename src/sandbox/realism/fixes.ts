import type { GapFix } from '../gaps/gap.ts';

/** One fix for several operations. */
export const forEach = (operations: readonly string[], fix: GapFix): Record<string, GapFix> =>
  Object.fromEntries(operations.map((operation) => [operation, fix]));
