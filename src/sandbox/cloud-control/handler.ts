import type { HandlerErrorCode } from '@aws-sdk/client-cloudcontrol';
import type { Environment } from '../../core/environment.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Physical } from '../../providers/provider.ts';
import type { ResourceSchema } from '../../schema/resource-schema.ts';
import type { GapCall } from '../gaps/gap.ts';

/** The place in a CloudFormation stack for which a handler works. */
export interface Origin {
  readonly stackName: string;
  readonly logicalId: string;
}

/** One type, as one caller sees it. */
export interface Scope {
  readonly schema: ResourceSchema;
  readonly environment: Environment;
  readonly call: Pick<GapCall, 'moto' | 'endpoint' | 'accessKey'>;
  /** What the sandbox remembers of the type's resources in this account and region, by identifier. */
  readonly models: Map<string, JsonObject>;
  readonly origin?: Origin;
}

/** What AWS calls a resource handler. It is given only models that have been validated. */
export interface Handler {
  /** Calls `identified` as soon as the resource exists, since a later step can fail. */
  create(properties: JsonObject, identified: (id: string) => void): Promise<void>;
  /** The whole model, write-only properties included. */
  read(id: string): Promise<JsonObject | undefined>;
  update(id: string, previous: JsonObject, wanted: JsonObject): Promise<void>;
  /** What a stack's `Ref` and `Fn::GetAtt` give. `declared` is what its template says of the resource. */
  physical(id: string, declared: JsonObject): Promise<Physical | undefined>;
  delete(id: string, declared?: JsonObject): Promise<void>;
  list(): Promise<string[]>;
}

/** Ends a request as FAILED. */
export class HandlerFailure extends Error {
  override readonly name = 'HandlerFailure';

  constructor(
    readonly code: HandlerErrorCode,
    message: string,
    /** The resource that it concerns, where the request has not named one yet. */
    readonly identifier?: string,
  ) {
    super(message);
  }
}

const about = (type: string, id: string) => `Resource of type '${type}' with identifier '${id}'`;

export const alreadyExists = (type: string, id: string) =>
  new HandlerFailure('AlreadyExists', `${about(type, id)} already exists.`, id);

export const notFound = (type: string, id: string) =>
  new HandlerFailure('NotFound', `${about(type, id)} was not found.`);
