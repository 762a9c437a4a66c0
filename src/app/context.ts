import { isObject, keysOfBoth, own } from '../core/json.ts';

export type Context = Readonly<Record<string, unknown>>;

/** Later layers win. Objects are merged key by key, as the cdk CLI does; anything else is replaced. */
export function mergeContext(...layers: readonly (Context | undefined)[]): Context {
  return layers.reduce<Context>((weak, strong = {}) => {
    const entries = keysOfBoth(weak, strong).map((key) => {
      const [below, above] = [own(weak, key), own(strong, key)];
      if (isObject(below) && isObject(above)) return [key, mergeContext(below, above)] as const;
      return [key, above === undefined ? below : above] as const;
    });
    return Object.fromEntries(entries);
  }, {});
}
