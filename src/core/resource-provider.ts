// The public contract for a provider that a user registers. docs/library.md describes it.
import type { Json, JsonObject } from './json.ts';

export interface ProviderContext {
  readonly account: string;
  readonly region: string;
  readonly partition: string;
  /** The stack's identity, in the form that an AWS SDK client takes. */
  readonly credentials: () => Promise<{
    readonly accessKeyId: string;
    readonly secretAccessKey: string;
    readonly sessionToken?: string;
    readonly expiration?: Date;
  }>;
  /** Where calls must go in place of AWS, as under `--sandbox`. */
  readonly endpoint?: string;
  /** Aborted when the run stops, or the resource runs out of time. */
  readonly signal: AbortSignal;
  readonly warn: (message: string) => void;
}

export interface CreateRequest<Properties = JsonObject> extends ProviderContext {
  readonly properties: Properties;
  /** Given or generated. Empty unless the provider declares `name`. */
  readonly name: string;
  /** A UUID that is stored before `create` is called, and that `find` gets too. */
  readonly token: string;
}

export interface ResourceRequest<Properties = JsonObject> extends ProviderContext {
  readonly id: string;
  readonly properties: Properties;
  readonly attributes: Readonly<Record<string, Json | undefined>>;
}

export interface UpdateRequest<Properties = JsonObject> extends ResourceRequest<Properties> {
  readonly previous: Properties;
}

export interface ResourceProgress {
  /** Those that are new or changed. */
  readonly attributes?: Readonly<Record<string, Json | undefined>>;
}

export interface CreatedResource extends ResourceProgress {
  readonly id: string;
  /** What `Ref` gives. Default: the id. */
  readonly ref?: string;
}

export interface ObservedResource<Properties = JsonObject> extends ResourceProgress {
  /** In the template's shape. */
  readonly properties: Partial<Properties>;
}

export interface PropertyDeclaration {
  readonly type: 'string' | 'integer' | 'number' | 'boolean' | 'json';
  readonly required?: boolean;
}

export interface ResourceProvider<Properties = JsonObject> {
  /** Such as `Acme::Dns::Record`, or an AWS type whose route this takes. */
  readonly type: string;
  /** For a type of your own. An AWS type keeps its schema. */
  readonly properties?: Readonly<Record<string, PropertyDeclaration>>;
  /** What `Fn::GetAtt` can read, and whether an update can change it. */
  readonly attributes?: Readonly<Record<string, 'fixed' | 'changing'>>;
  /** The property that names the resource. With `maxLength`, a name is generated when the template gives none. */
  readonly name?: { readonly property: string; readonly maxLength?: number; readonly lowerCase?: boolean };
  /** Properties whose change needs a new resource, besides the name and those that an AWS type's schema lists. */
  readonly replacedBy?: readonly string[];
  /** Properties whose values are neither shown nor stored in plain text. */
  readonly sensitive?: readonly string[];
  /** Deleting it loses data. */
  readonly stateful?: boolean;

  create(request: CreateRequest<Properties>): Promise<CreatedResource>;
  /** What `create` made for this name or token, if anything. */
  find(request: CreateRequest<Properties>): Promise<CreatedResource | undefined>;
  /** Must be safe to repeat, and to run over a half-done change. A rollback swaps the two sides. */
  update(request: UpdateRequest<Properties>): Promise<ResourceProgress | void>;
  /** After a create or an update: returns once the resource is ready, and throws if it never will be. */
  settle?(request: ResourceRequest<Properties>): Promise<ResourceProgress | void>;
  /** Undefined when it is gone. */
  read(request: ResourceRequest<Properties>): Promise<ObservedResource<Properties> | undefined>;
  /** Returns once the resource is gone. One that is already gone is no failure. */
  delete(request: ResourceRequest<Properties>): Promise<void>;
}
