// Ways in which AWS respells what it was given, for a provider's `reading`.
import { type Json, mapStrings } from '../../core/json.ts';

export const eachText = (respell: (text: string) => string) => (value: Json) => mapStrings(value, respell);

export const lowerCase = eachText((text) => text.toLowerCase());

/** `8.0` and `6.x` stand for any of their releases. */
export function sameRelease(expected: Json, live: Json): boolean {
  return (
    typeof expected === 'string' &&
    typeof live === 'string' &&
    `${live}.`.startsWith(`${expected.replace(/\.x$/, '')}.`)
  );
}

/** For `unset`: AWS puts nothing in these by itself. */
export const emptyUnlessGiven = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, null]));
