import { type IResolvable, Lazy } from 'aws-cdk-lib';

/** One list out of several, each of which may be absent or known only at synthesis. */
export function joined(...lists: unknown[]): IResolvable {
  return Lazy.uncachedAny(
    { produce: (context) => lists.flatMap((list) => (context.resolve(list) as unknown[] | undefined) ?? []) },
    { omitEmptyArray: true },
  );
}
