import { randomUUID } from 'node:crypto';
import { AwsError } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { CrowflyError } from '../../core/errors.ts';
import { generateName } from '../../core/generated-name.ts';
import type { JsonObject } from '../../core/json.ts';
import { ownerTag } from '../../core/owner-tag.ts';
import { valuesAt, withoutPaths } from '../../core/property-paths.ts';
import { createdProperties } from '../../providers/define.ts';
import type { Existing, Physical, Provider } from '../../providers/provider.ts';
import type { ResourceSchema } from '../../schema/resource-schema.ts';
import { withAttributes } from './attributes.ts';
import { alreadyExists, type Handler, HandlerFailure, type Scope } from './handler.ts';
import { valueAt, withValues } from './model.ts';
import { propertiesOf } from './update-rules.ts';

function inHandlerTerms(error: unknown): never {
  if (!(error instanceof CrowflyError)) throw error;
  const code = error instanceof AwsError ? error.awsCode : '';
  if (/AlreadyExists|AlreadyOwned/.test(code)) throw new HandlerFailure('AlreadyExists', error.message);
  throw new HandlerFailure(/AccessDenied/.test(code) ? 'AccessDenied' : 'GeneralServiceException', error.message);
}

/**
 * For a type with a direct provider, which it runs against the sandbox, so that both routes see one resource. What the
 * provider cannot set or read is remembered beside it. `built` is the schema that the provider was built for.
 */
export class DirectHandler implements Handler {
  /** What the provider cannot set. */
  readonly #extras: readonly (readonly string[])[];
  /** What this handler created: some attributes show only then. */
  #made?: Physical;

  constructor(
    private readonly scope: Scope,
    private readonly provider: Provider,
    built: ResourceSchema,
    private readonly aws: Aws,
  ) {
    const newer = Object.keys(scope.schema.properties.members).filter((name) => !(name in built.properties.members));
    this.#extras = [...(provider.viaCloudControl ?? []), ...newer].map((path) => path.split('.'));
  }

  create(given: JsonObject, identified: (id: string) => void): Promise<void> {
    return this.#create(given, identified).catch(inHandlerTerms);
  }

  async read(id: string): Promise<JsonObject | undefined> {
    const { schema, environment, models } = this.scope;
    const remembered = models.get(id) ?? {};
    const seen = await this.provider.read(this.#existing(id, this.#settable(remembered)));
    if (!seen) return void models.delete(id);
    const unseen = [...this.#extras, ...schema.writeOnly].filter((path) => valuesAt(remembered, path).length > 0);
    const beside = Object.fromEntries(unseen.map(([name = '']) => [name, remembered[name]]));
    const parts = seen.id.split('|');
    const identity = parts.length === schema.identifier.length ? schema.identifier : [];
    // A provider leaves a member undefined where JSON has none.
    const shown = JSON.parse(JSON.stringify(seen.properties)) as JsonObject;
    const model = withValues(shown, {
      ...Object.fromEntries(identity.map((name, index) => [name, valueAt(shown, name) ?? parts[index]])),
      ...beside,
      ...seen.attributes,
    });
    // Only the attributes of what the provider cannot set are made up.
    const readOnly = schema.readOnly.filter(
      ([name = '']) => name in beside && this.#extras.some(([top]) => top === name),
    );
    return withAttributes(
      { ...schema, readOnly, attributes: {}, identifier: [], refIdentifier: [], name: undefined },
      environment,
      model,
    );
  }

  async update(id: string, previous: JsonObject, wanted: JsonObject): Promise<void> {
    await this.#reconcile(await this.#found(id, wanted), this.#settable(previous)).catch(inHandlerTerms);
    this.scope.models.set(id, wanted);
  }

  async physical(id: string, declared: JsonObject): Promise<Physical | undefined> {
    const made = this.#made?.id === id ? this.#made : undefined;
    const seen = await this.provider.read({ ...this.#existing(id, this.#settable(declared)), ...made });
    return seen ? { id: seen.id, ref: seen.ref, attributes: { ...made?.attributes, ...seen.attributes } } : made;
  }

  async delete(id: string, declared?: JsonObject): Promise<void> {
    await this.provider.delete(await this.#found(id, declared ?? (await this.read(id)) ?? {})).catch(inHandlerTerms);
    this.scope.models.delete(id);
  }

  list(): Promise<string[]> {
    return this.provider.list(this.#context);
  }

  async #create(given: JsonObject, identified: (id: string) => void): Promise<void> {
    const { provider } = this;
    const properties = this.#settable(given);
    const token = randomUUID();
    const creation = {
      ...this.#context,
      properties,
      name: this.#nameFor(properties),
      token,
      ownerTag: ownerTag('sandbox', token),
      since: Date.now(),
    };
    const { identity } = provider;
    // CloudFormation's older policy types write over whatever is there.
    const overwrites = identity.by === 'place' && identity.shared && !this.scope.schema.provisionable;
    const occupant = identity.by === 'assignment' || overwrites ? undefined : await provider.find(creation);
    if (occupant) throw alreadyExists(provider.type, occupant.id);
    const { id, ref, attributes } = await provider.create(creation);
    this.scope.models.set(id, given);
    identified(id);
    const settled = await this.#reconcile(
      { ...this.#existing(id, properties), ref, attributes },
      createdProperties(provider, properties),
    );
    this.#made = { id, ref, attributes: settled };
  }

  async #reconcile(resource: Existing<JsonObject>, previous: JsonObject): Promise<Physical['attributes']> {
    const progress = await this.provider.reconcile({ ...resource, previous });
    const attributes = { ...resource.attributes, ...progress.attributes };
    const settled = await this.provider.settle?.({ ...resource, attributes });
    return settled ? { ...attributes, ...settled } : attributes;
  }

  #nameFor(properties: JsonObject): string {
    const { identity } = this.provider;
    if (identity.by === 'place') return '';
    const name = identity.property === undefined ? undefined : properties[identity.property];
    if (typeof name === 'string') return name;
    if (identity.generated?.unless?.some((property) => properties[property] !== undefined)) return '';
    const { stackName = 'sandbox', logicalId = 'resource' } = this.scope.origin ?? {};
    return identity.generated ? generateName(identity.generated, stackName, logicalId, properties) : '';
  }

  #settable(model: JsonObject): JsonObject {
    return withoutPaths(propertiesOf(this.scope.schema, model), this.#extras);
  }

  async #found(id: string, model: JsonObject): Promise<Existing<JsonObject>> {
    const resource = this.#existing(id, this.#settable(model));
    const { ref = id, attributes = {} } = (await this.provider.read(resource)) ?? {};
    return { ...resource, ref, attributes };
  }

  #existing(id: string, properties: JsonObject): Existing<JsonObject> {
    return { ...this.#context, id, ref: id, attributes: {}, properties };
  }

  /** Cloud Control knows of no stack, and of no other resource. */
  get #context() {
    const site = { stackId: '', logicalId: '', env: {}, warn() {}, seal: (secret: string) => secret };
    return { aws: this.aws, environment: this.scope.environment, site, heldByAnother: () => false };
  }
}
