import { own } from './json.ts';
import { isValueObject, Unknown, type Value } from './value.ts';

/** Everything that stands at a path. Lists are looked through, with or without a `*`; an unknown hides the rest. */
export function valuesAt(value: Value | undefined, path: readonly string[]): Value[] {
  const [step, ...rest] = path;
  if (value === undefined) return [];
  if (step === undefined || value instanceof Unknown) return [value];
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, step === '*' ? rest : path));
  if (!isValueObject(value)) return [];
  return (step === '*' ? Object.values(value) : [own(value, step)]).flatMap((item) => valuesAt(item, rest));
}
