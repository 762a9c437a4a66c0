import type { Access } from '../aws/access.ts';
import { HOUR } from '../core/clock.ts';
import { throwIfAny } from '../core/errors.ts';
import { entriesIn, type StackState } from '../core/stack-state.ts';
import type { Catalog } from '../plan/inputs.ts';
import { withCloudControl } from '../providers/cloud-control/both-routes.ts';
import { cloudControlProvider } from '../providers/cloud-control/provider.ts';
import { customResourceProvider } from '../providers/custom/provider.ts';
import { rolloutBarrier } from '../providers/ecs/rollout-barrier.ts';
import type { Provider } from '../providers/provider.ts';
import { loadProviders } from '../providers/registry.ts';
import { loadSchemas } from '../schema/load.ts';
import type { RegistrySchema } from '../schema/registry.ts';
import type { ResourceSchema } from '../schema/resource-schema.ts';

const REMEMBER_FOR = 24 * HOUR;

interface Registration {
  readonly schema: RegistrySchema;
  readonly provisionable: boolean;
}

/** A type that is no part of the build, or whose route is not the build's: a user's, or a simulated AWS's. */
export interface ExtraType {
  readonly schema: ResourceSchema;
  readonly provider: Provider;
}

/** The types of one run, each with its route: a direct provider, Cloud Control, both, or a custom resource's handler. */
export class TypeCatalog implements Catalog<Provider> {
  readonly schemas = new Map<string, ResourceSchema>();
  readonly providers = new Map<string, Provider>();
  readonly #built = new Map<string, ResourceSchema>();
  readonly #direct = new Map<string, Provider>();
  /** How often the registry has been consulted about each type: first as remembered, then afresh. */
  readonly #consulted = new Map<string, number>();

  /** `region` is where the registry is asked. */
  constructor(
    private readonly access: Access,
    private readonly region: string,
    private readonly extraTypes: readonly ExtraType[] = [],
  ) {
    for (const { schema, provider } of extraTypes) {
      this.schemas.set(schema.type, schema);
      this.providers.set(schema.type, provider);
    }
  }

  async load(types: readonly string[]): Promise<void> {
    const fresh = types.filter((type) => !this.providers.has(type));
    const direct = await loadProviders(fresh);
    const schemas = await loadSchemas(fresh);
    for (const [type, provider] of direct) this.#direct.set(type, provider);
    for (const [type, schema] of schemas) {
      this.#built.set(type, schema);
      if (!this.schemas.has(type)) this.schemas.set(type, schema);
    }
    for (const type of fresh) this.#route(type);
  }

  /** Asks AWS about types that may be newer than the build, or have newer properties. Says whether any was there. */
  async consultRegistry(types: Iterable<string>): Promise<boolean> {
    const learn = async (type: string) => {
      if (this.extraTypes.some(({ schema }) => schema.type === type)) return false;
      const round = this.#consulted.get(type) ?? 0;
      this.#consulted.set(type, round + 1);
      const found =
        round < 2 && !this.#built.get(type)?.open ? await this.#registration(type, { afresh: round > 0 }) : undefined;
      if (!found) return false;
      const { fromRegistry } = await import('../schema/registry.ts');
      this.schemas.set(type, fromRegistry(type, found.schema, found.provisionable, this.#built.get(type)));
      this.#route(type);
      return true;
    };
    return (await Promise.all([...new Set(types)].map(learn))).includes(true);
  }

  /** Another route might not know the ids that a user's provider gave, and would take its resources for gone. */
  refuseMissingProviders(states: readonly StackState[]): void {
    const stranded = states
      .flatMap(entriesIn)
      .filter(({ type, userProvider }) => userProvider && !this.providers.get(type)?.userProvider);
    throwIfAny(
      [...new Map(stranded.map(({ type, path }) => [type, path]))].map(([type, path]) => ({
        code: 'missing-provider',
        summary: `this ${type} was made by a provider of your own, which is not registered now`,
        at: path,
        next: `pass its module as --provider-module, or list that in cdk.json under crowfly.providerModules. In the library, pass providers.`,
      })),
    );
  }

  #route(type: string): void {
    const [schema, built, direct] = [this.schemas.get(type), this.#built.get(type), this.#direct.get(type)];
    if (!schema) return;
    if (type === rolloutBarrier.type) this.providers.set(type, rolloutBarrier);
    else if (schema.open) this.providers.set(type, customResourceProvider(type));
    else if (direct && built && schema.provisionable) this.providers.set(type, withCloudControl(direct, built, schema));
    else if (schema.provisionable) this.providers.set(type, cloudControlProvider(schema));
    else if (direct && built) {
      // Nothing could set a property that the provider was not built for, so it must go on being refused.
      this.schemas.set(type, built);
      this.providers.set(type, direct);
    }
  }

  async #registration(type: string, { afresh }: { afresh: boolean }): Promise<Registration | undefined> {
    const { memory } = this.access;
    const question = `schema of ${type} in ${this.region}`;
    const remembered = afresh ? undefined : await memory.recallDocument(question, REMEMBER_FOR);
    if (remembered) return remembered as Registration;
    // The type is refused either way, so a registry that cannot be asked only leaves the first reason standing.
    const { describeRegistryType } = await import('../providers/cloud-control/registered-type.ts');
    const found = await describeRegistryType(this.access.aws(this.region), type).catch(() => undefined);
    if (found) await memory.rememberDocument(question, found);
    if (!afresh) this.#consulted.set(type, 2);
    return found;
  }
}
