// The schemas do not mark secrets. They are among what AWS never shows again, under telling names.
import { own } from '../../core/json.ts';
import { isWithin } from '../../core/property-paths.ts';
import type { ResourceSchema, Shape, Structure } from '../../schema/resource-schema.ts';

const SECRET = /(Password|Passphrase|Secret|SecretKey|SecretAccessKey|PrivateKey|AccessToken|AuthToken|ApiKeyValue)$/i;

/** Dotted, and through every item of a list. */
export function secretPaths({ properties, definitions, writeOnly }: ResourceSchema): string[] {
  const hidden = writeOnly.map((path) => path.filter((step) => step !== '*'));

  function among({ members }: Structure, outer: readonly string[], open: readonly string[]): string[] {
    return Object.entries(members).flatMap(([name, shape]) => {
      const path = [...outer, name];
      return hidden.some((other) => isWithin(path, other) || isWithin(other, path)) ? within(shape, path, open) : [];
    });
  }

  /** `open` holds the definitions being walked, since some contain themselves. */
  function within(shape: Shape, path: readonly string[], open: readonly string[]): string[] {
    if (typeof shape === 'string') return shape === 'string' && SECRET.test(path.join('.')) ? [path.join('.')] : [];
    if ('list' in shape) return within(shape.list, path, open);
    const structure = 'ref' in shape && !open.includes(shape.ref) ? own(definitions, shape.ref) : undefined;
    return structure && 'ref' in shape ? among(structure, path, [...open, shape.ref]) : [];
  }

  return among(properties, [], []);
}
