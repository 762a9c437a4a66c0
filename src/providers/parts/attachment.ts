import { allFinished } from '../../core/collections.ts';
import { type Json, sameJson } from '../../core/json.ts';
import { changed, type Facet } from '../define.ts';
import type { Context, Creation, Existing, Physical, PropertyOf } from '../provider.ts';

export interface Attachment<Properties, Target> {
  /** The properties that say where the document goes. */
  readonly where: readonly PropertyOf<Properties>[];
  targets(properties: Partial<Properties>): Target[];
  /** Names a target's one place for such a document. */
  claim(target: Target): string;
  /** Undefined when the place is empty or the target is gone. */
  get(target: Target, context: Context): Promise<Json | undefined>;
  put(target: Target, document: Json, context: Context): Promise<unknown>;
  /** Must accept that the document, or the target, is gone. */
  remove(target: Target, context: Context): Promise<unknown>;
}

/**
 * The behaviour of a policy that is no object in AWS, only a document put on other resources. Its id is the claim of
 * its first target at creation; `create` makes no call, so every put is part of a recorded, reversible change.
 */
export function attachment<Properties extends { PolicyDocument: Json }, Target>(calls: Attachment<Properties, Target>) {
  const claims = (properties: Partial<Properties>) => calls.targets(properties).map((target) => calls.claim(target));

  function identify({ properties, token }: Creation<Properties>): Physical<'Id'> {
    const [id = token] = claims(properties);
    return { id, ref: id, attributes: { Id: id } };
  }

  async function documents(properties: Properties, context: Context) {
    const targets = calls.targets(properties);
    const found = await allFinished(
      targets.map(async (target) => ({ target, document: await calls.get(target, context) })),
    );
    // `read` reports the first, so a copy that someone has changed must come before the others.
    const usualness = ({ document }: (typeof found)[number]) =>
      sameJson(document, properties.PolicyDocument)
        ? found.length + 1
        : found.filter((other) => sameJson(other.document, document)).length;
    return found.filter(({ document }) => document !== undefined).sort((a, b) => usualness(a) - usualness(b));
  }

  async function release(targets: Target[], resource: Existing<Properties>) {
    const ours = targets.filter((target) => !resource.heldByAnother(calls.claim(target)));
    await allFinished(ours.map((target) => calls.remove(target, resource)));
  }

  const facet: Facet<Properties> = {
    properties: ['PolicyDocument', ...calls.where],
    async apply(change) {
      const [had, keeps] = [claims(change.previous), claims(change.properties)];
      const stale = calls
        .targets(change.properties)
        .filter((target) => changed(change, 'PolicyDocument') || !had.includes(calls.claim(target)));
      await allFinished(stale.map((target) => calls.put(target, change.properties.PolicyDocument, change)));
      await release(
        calls.targets(change.previous).filter((target) => !keeps.includes(calls.claim(target))),
        change,
      );
    },
  };

  return {
    /** The targets that hold a document, for `read`. */
    documents,
    provider: {
      ref: 'ready',
      attributes: { Id: { from: 'ready' } },
      createdWith: [],
      facets: [facet],
      claims,
      create: async (creation: Creation<Properties>) => identify(creation),
      find: async (creation: Creation<Properties>) =>
        (await documents(creation.properties, creation)).length > 0 ? identify(creation) : undefined,
      delete: (resource: Existing<Properties>) => release(calls.targets(resource.properties), resource),
    } as const,
  };
}
