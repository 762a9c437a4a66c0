import { changed, type Facet } from '../define.ts';
import { NeedsReplacement } from '../failures.ts';
import type { Change, PropertyOf } from '../provider.ts';

/**
 * For the properties of `mayBeReplacedBy`. It must be the first facet, so that nothing has been written when it throws.
 * `reason` says why this edit needs a new resource, if it does. A rollback only returns to what the resource had.
 */
export function replacing<Properties>(
  properties: readonly PropertyOf<Properties>[],
  reason: (change: Change<Properties>) => Promise<string | undefined>,
): Facet<Properties> {
  return {
    properties,
    when: ({ site }) => site.updatePolicy !== undefined,
    async apply(change) {
      const summary = await reason(change);
      if (!summary) return { ready: true };
      const next = 'undo the edit, or give the construct a new id so that a new resource is made.';
      throw new NeedsReplacement({ code: 'needs-replacement', summary, next });
    },
  };
}

/** The property's new value, if the edit gives it one. */
export const newValue = <Properties, Key extends PropertyOf<Properties>>(change: Change<Properties>, name: Key) =>
  changed(change, name) ? change.properties[name] || undefined : undefined;
