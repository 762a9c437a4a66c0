import { CrowflyError } from '../core/errors.ts';

/** The SDK types every member of an answer as optional, even those that AWS always sends. */
export function present<T>(value: T | undefined | null, what: string): T {
  if (value !== undefined && value !== null) return value;
  throw new CrowflyError({
    code: 'incomplete-answer',
    summary: `AWS answered without ${what}`,
    next: 'run the command again.',
  });
}
