import { randomInt } from 'node:crypto';
import type { JsonObject } from './json.ts';
import type { NameRules } from './traits.ts';

const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';
const RANDOM_LENGTH = 12;

/** Shortens the longest parts until all fit, so that short ones stay whole. */
function fit(parts: readonly string[], room: number): string[] {
  let longest = Math.max(...parts.map((part) => part.length));
  const cut = () => parts.map((part) => part.slice(0, longest).replace(/-+$/, ''));
  while (cut().join('-').length > room) longest--;
  return cut();
}

/** A name that no other resource has or had, which is what proves that a resource so named is ours. */
export function generateName(rules: NameRules, stackName: string, logicalId: string, properties: JsonObject): string {
  const ending = rules.ending?.(properties) ?? '';
  const stem = fit(
    rules.stem?.(stackName, logicalId) ?? [stackName, logicalId],
    rules.maxLength - RANDOM_LENGTH - 1 - ending.length,
  );
  const random = Array.from({ length: RANDOM_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
  const name = [...stem, random].join('-').replaceAll('-', rules.separator ?? '-') + ending;
  return rules.lowerCase ? name.toLowerCase() : name;
}
