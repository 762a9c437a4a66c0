import type { Aws } from '../aws/aws.ts';
import type { Environment } from '../core/environment.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { Traits } from '../core/traits.ts';

export type Attributes<Attribute extends string = string> = Partial<Record<Attribute, Json>>;

/** A resource that exists. */
export interface Physical<Attribute extends string = string> {
  /** Cloud Control's primary identifier, its parts joined by `|`, so that both routes share one identity. */
  readonly id: string;
  /** What `Ref` gives. */
  readonly ref: string;
  readonly attributes: Attributes<Attribute>;
}

export interface Resumed<Attribute extends string = string> extends Physical<Attribute> {
  /** It is what a failed create left, and is fit only for deletion. */
  readonly remnant?: boolean;
}

export interface Context {
  readonly aws: Aws;
  readonly environment: Environment;
}

/** Where a resource stands in the app. */
export interface Site {
  /** `AWS::StackId` of its own stack, which may be a nested one. */
  readonly stackId: string;
  /** Within that stack. */
  readonly logicalId: string;
  /** The template's `UpdatePolicy`, during a deploy's update: empty if it has none. Undefined in a rollback. */
  readonly updatePolicy?: JsonObject;
  /** During a rollback: the `UpdatePolicy` of the update that is being undone. */
  readonly undoneUpdatePolicy?: JsonObject;
  readonly env: NodeJS.ProcessEnv;
  warn(message: string): void;
  /** Turns a secret that cannot be fetched again into text that is safe to return as an attribute. */
  seal(secret: string): string;
}

export interface ResourceContext extends Context {
  readonly site: Site;
  /** Whether another resource of the app holds this id, or this claim (see `Provider.claims` and `alsoHolds`). */
  readonly heldByAnother: (claim: string) => boolean;
}

/** A create that is about to be made or, for `find`, may have been. All of it was stored before the call. */
export interface Creation<Properties> extends ResourceContext {
  readonly properties: Properties;
  /** Given or generated; empty for a type without names. */
  readonly name: string;
  /** A UUID, the same for every attempt at this create. */
  readonly token: string;
  /** Marks a resource whose id AWS assigns. It names the state, the stack and the token. */
  readonly ownerTag: { readonly key: string; readonly value: string };
  /** No attempt was made before this time. */
  readonly since: number;
  /** An earlier run may have sent this same create. */
  readonly resumed?: boolean;
}

export interface Existing<Properties> extends ResourceContext, Physical {
  /** What the resource has, or is being given. */
  readonly properties: Properties;
}

export interface Change<Properties> extends Existing<Properties> {
  /** What it had. Straight after a create, that is only what the create call set. */
  readonly previous: Partial<Properties>;
}

export interface Removal<Properties> extends Existing<Properties> {
  /** The resource must not go without this snapshot, unless it has never held data. */
  readonly finalSnapshot?: {
    /** Lower-case, and new at each attempt. */
    readonly name: string;
    /** To be told the snapshot's id, once AWS has accepted it. */
    taken(id: string): void;
  };
}

/** What has become of a resource that an earlier run did not see ready. */
export type Setback<Properties> =
  /** It has never worked and never will, so it holds no data. */
  | { readonly failed: true }
  /** AWS has undone the update: these are the values that it has again. */
  | { readonly revertedTo: Partial<Properties> };

export interface Progress<Attribute extends string = string> {
  /** Those that are new or changed. */
  readonly attributes?: Attributes<Attribute>;
  /** True when the call is known to have left nothing unfinished, which saves calling `settle`. */
  readonly ready?: boolean;
  /** A new `Ref`, for a type that declares `refChanges`. */
  readonly ref?: string;
  /** From `reconcile`: the update made another resource, which takes this one's place. */
  readonly successor?: string;
  /** From `create`, for an identity that `adopts`: the resource turned out to be there already. */
  readonly adopted?: boolean;
  /** Runs once the result is stored: for removing the only other evidence of it. */
  afterStored?(): Promise<void>;
}

export interface Observed<Properties, Attribute extends string = string> extends Physical<Attribute> {
  /** In the template's shape, AWS's defaults included. What AWS never shows again is left out. */
  readonly properties: Partial<Properties>;
}

export type PropertyOf<Properties> = keyof Properties & string;

/** Everything that the engine can do with one resource type. Build one with `defineProvider`. */
export interface Provider<Properties = JsonObject, Attribute extends string = string> extends Traits<
  PropertyOf<Properties>,
  Attribute
> {
  /** The properties that `create` sets. The rest are left to `reconcile`. */
  readonly createdWith: readonly PropertyOf<Properties>[];
  /** Dotted paths to members of those that `create` cannot set. A path goes through each item of a list. */
  readonly createdWithout?: readonly `${PropertyOf<Properties>}.${string}`[];
  /** The properties that `reconcile` can set, change and reset. */
  readonly reconciled: readonly PropertyOf<Properties>[];
  /** Properties that steer a call, and are no setting of the resource: a change needs no call of its own. */
  readonly options?: readonly PropertyOf<Properties>[];

  /** Makes the identity, with one write at most. The resource is then *accepted*. */
  create(creation: Creation<Properties>): Promise<Physical<Attribute> & Progress<Attribute>>;
  /** Brings the resource from `previous` to `properties`. Safe to repeat, and to run over a half-done change. */
  reconcile(change: Change<Properties>): Promise<Progress<Attribute>>;
  /** Waits until the resource is *ready*, and throws if it never will be. */
  settle?(resource: Existing<Properties>): Promise<Attributes<Attribute> | void>;
  /** One look, before planning, at a resource that has been settling `since` then. Undefined if waiting is still worth it. */
  setback?(resource: Existing<Properties> & { readonly since: number }): Promise<Setback<Properties> | undefined>;
  /** Undefined when it is gone or going. `properties` only says where to look, for a type that its id cannot locate. */
  read(resource: Existing<Properties>): Promise<Observed<Properties, Attribute> | undefined>;
  /** What `create` made, or what stands in its way. */
  find(creation: Creation<Properties>): Promise<Physical<Attribute> | undefined>;
  /** Like `viaCloudControl`, for values that the provider cannot handle although it knows their property. */
  needsCloudControl?(properties: Partial<Properties>): boolean;
  /** Whether a handler makes the whole resource from these properties. Such a create is safe to send again. */
  byHandler?(properties: Properties): boolean;
  /** In place of `find`, for a handler's create that no run wants any more: sees it to its end. It may write. */
  resume?(creation: Creation<Properties>): Promise<Resumed<Attribute> | undefined>;
  /** The id of every resource of the type in the region. */
  list(context: Context): Promise<string[]>;
  /** Returns once the resource is gone. One that is already gone is no failure. */
  delete(resource: Removal<Properties>): Promise<void>;
  /** The resource whose deletion takes this one along. When both are leaving a stack, only that one gets a call. */
  deletedWith?(properties: Properties): { readonly type: string; readonly id: string } | undefined;
  /** The places that a resource occupies, for a type that can hold several. Default: its id. */
  claims?(properties: Properties): string[];
  /** Places that it fills besides its own, and that another type can fill too. They count only for `heldByAnother`. */
  alsoHolds?(properties: Properties, id: string): string[];
}
