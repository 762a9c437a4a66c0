import { CrowflyError } from '../../core/errors.ts';
import { text } from '../parts/shapes.ts';

/** For the counts that a template holds as text. */
export function wholeNumber(name: string, value: unknown): number | undefined {
  if (value === undefined) return undefined;
  if (/^\d+$/.test(text(value))) return Number(value);
  throw new CrowflyError({
    code: 'invalid-property',
    summary: `${name} is not a whole number: ${JSON.stringify(value)}`,
    next: 'write it in digits, as in "2".',
  });
}
