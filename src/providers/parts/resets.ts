import { isObject, own } from '../../core/json.ts';

type Fields = Readonly<Record<string, unknown>>;

/**
 * For a call that keeps what it is not given at every depth: `wanted`, and the entry of `resets` for each member that
 * `previous` has and `wanted` has not. A member without an entry is left out.
 */
export function withResets(previous: Fields, wanted: Fields, resets: Fields): Record<string, unknown> {
  const restored = Object.entries(resets).flatMap(([name, reset]) => {
    const [was, is] = [own(previous, name), own(wanted, name)];
    if (was === undefined) return [];
    if (!isObject(reset) || !isObject(was)) return [[name, is ?? reset] as const];
    const members = withResets(was, isObject(is) ? is : {}, reset);
    return Object.keys(members).length > 0 ? [[name, members] as const] : [];
  });
  return { ...wanted, ...Object.fromEntries(restored) };
}
