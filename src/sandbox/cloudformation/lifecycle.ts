// How a stack makes, changes and deletes a resource of one of AWS's types.
import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { Operation } from '@aws-sdk/client-cloudcontrol';
import { generateName } from '../../core/generated-name.ts';
import { type JsonObject, mapValues, sameJson } from '../../core/json.ts';
import { valuesAt } from '../../core/property-paths.ts';
import { checkProperties } from '../../template/properties.ts';
import { withStackTags } from '../../template/stack-tags.ts';
import { checkDirectives, delayAskedFor, RequestedFailures } from '../cloud-control/directives.ts';
import { HandlerFailure, notFound } from '../cloud-control/handler.ts';
import { valueAt } from '../cloud-control/model.ts';
import type { ResourceType } from '../cloud-control/types.ts';
import { withSecrets } from './lookups.ts';
import type { Context, Resource, Stack } from './stack.ts';

export type Tags = Readonly<Record<string, string>>;

/** Each step writes the identity and attributes that it learns into the resource. */
export interface Lifecycle {
  /** Whether the change needs a new resource, and if so whether the old one goes first. */
  replacement?(previous: Resource, wanted: Resource): 'create-first' | 'delete-first' | undefined;
  create(resource: Resource, tags: Tags): Promise<void>;
  update(resource: Resource, tags: Tags, previous: Resource, previousTags: Tags): Promise<void>;
  delete(resource: Resource): Promise<void>;
}

/** For a resource that stands for nothing in AWS. */
export const inert: Lifecycle = {
  create: async (resource) => void (resource.id = resource.ref = randomUUID()),
  async update() {},
  async delete() {},
};

export class HandledLifecycle implements Lifecycle {
  static async open(context: Context, stack: Stack, { type, logicalId }: Resource): Promise<HandledLifecycle> {
    const origin = { stackName: stack.name, logicalId };
    return new HandledLifecycle(context, stack, await context.types.open(context.call, type, { origin }));
  }

  constructor(
    private readonly context: Context,
    private readonly stack: Stack,
    private readonly type: ResourceType,
  ) {}

  replacement(previous: Resource, wanted: Resource) {
    const { schema, provider } = this.type;
    const paths = [...schema.createOnly, ...(provider?.replacedBy ?? []).map((path) => path.split('.'))];
    const [before, after] = [checkProperties(schema, previous.properties), checkProperties(schema, wanted.properties)];
    if (paths.every((path) => sameJson(valuesAt(before, path), valuesAt(after, path)))) return undefined;
    return schema.deleteFirst ? 'delete-first' : 'create-first';
  }

  async create(resource: Resource, tags: Tags): Promise<void> {
    const { schema, provider, handler } = this.type;
    const { name } = schema;
    const generate = (rules = { maxLength: 128 }) => generateName(rules, this.stack.name, resource.logicalId, {});
    const model = {
      ...(name && !provider && { [name.property]: generate(name) }),
      ...(await this.#model(resource, tags)),
    };
    await this.#asAskedFor('CREATE', model);
    await handler.create(model, (id) => (resource.id = resource.ref = id));
    // A policy that is only a document on other resources gets an id that says nothing of them.
    if (this.#isDocument) resource.ref = resource.attributes.Id = generate();
    else await this.#refresh(resource, model);
  }

  async update(resource: Resource, tags: Tags, previous: Resource, previousTags: Tags): Promise<void> {
    const { schema, provider, handler } = this.type;
    const { id = '' } = resource;
    const [before, model] = [await this.#model(previous, previousTags), await this.#model(resource, tags)];
    if (sameJson(before, model)) return;
    await this.#asAskedFor('UPDATE', model);
    if (!this.#isDocument && !(await handler.physical(id, before))) throw notFound(schema.type, id);
    const live = provider ? before : ((await handler.read(id)) ?? {});
    const name = provider ? undefined : schema.name?.property;
    await handler.update(id, live, { ...(name && { [name]: live[name] ?? null }), ...model });
    if (!this.#isDocument) await this.#refresh(resource, model);
  }

  async delete(resource: Resource): Promise<void> {
    const { schema, handler } = this.type;
    const declared = checkProperties(schema, resource.properties) as JsonObject;
    await this.#asAskedFor('DELETE', declared);
    await handler.delete(resource.id ?? '', declared).catch((error: unknown) => {
      if (!(error instanceof HandlerFailure && error.code === 'NotFound')) throw error;
    });
  }

  /** Takes over the resource with this identifier as it is. */
  async adopt(resource: Resource, id: string): Promise<void> {
    resource.id = id;
    await this.#refresh(resource, checkProperties(this.type.schema, resource.properties) as JsonObject);
  }

  get #isDocument(): boolean {
    const { schema, provider } = this.type;
    return !schema.provisionable && provider?.identity.by === 'place' && provider.identity.shared === true;
  }

  async #model({ properties }: Resource, tags: Tags): Promise<JsonObject> {
    const { schema } = this.type;
    const revealed = await withSecrets(this.context.call, properties);
    return checkProperties(schema, withStackTags(schema, revealed, tags)) as JsonObject;
  }

  async #refresh(resource: Resource, model: JsonObject): Promise<void> {
    const { schema, handler } = this.type;
    const { id = '' } = resource;
    const found = await handler.physical(id, model);
    if (!found) throw notFound(schema.type, id);
    const known = { ...resource.attributes, ...found.attributes };
    const attributes = mapValues(schema.attributes, (_, name) => known[name] ?? valueAt(model, name));
    Object.assign(resource, { id: found.id, ref: found.ref, attributes });
  }

  async #asAskedFor(operation: Operation, model: JsonObject): Promise<void> {
    const { host } = this.context;
    if (operation !== 'DELETE') checkDirectives(model);
    await setTimeout(delayAskedFor(operation, model), undefined, { signal: host.signal });
    const failure = host.shared(RequestedFailures).take(this.type.schema.type, operation, model);
    if (failure) throw failure;
  }
}
