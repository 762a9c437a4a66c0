import { randomUUID } from 'node:crypto';
import {
  CreateResourceCommand,
  DeleteResourceCommand,
  GetResourceCommand,
  ListResourceRequestsCommand,
  ListResourcesCommand,
  type ProgressEvent,
  UpdateResourceCommand,
} from '@aws-sdk/client-cloudcontrol';
import { isAwsError, tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { justCreated } from '../../aws/call-context.ts';
import { present } from '../../aws/present.ts';
import { cloudControl } from '../../aws/services/cloud-control.ts';
import { HOUR, MINUTE } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import type { ResourceSchema } from '../../schema/resource-schema.ts';
import { FailedCreate, NeedsReplacement } from '../failures.ts';
import type { Change, Context, Creation, Existing, Observed, Physical, Progress } from '../provider.ts';
import { identifierOf, identify, withName } from './model.ts';
import { patchFor } from './patch.ts';
import { completion, outwait, problemOf, succeeded } from './requests.ts';

/** Cloud Control remembers a client token for 36 hours. */
const TOKEN_LIFE = 35 * HOUR;
const CLOCK_SKEW = 5 * MINUTE;

const modelOf = (found: { ResourceDescription?: { Properties?: string } }) =>
  JSON.parse(present(found.ResourceDescription?.Properties, "the resource's properties")) as JsonObject;

/** After these the identifier may name someone else's resource. */
const remnantOf = ({ ErrorCode, Identifier }: ProgressEvent) =>
  ErrorCode === 'AlreadyExists' || ErrorCode === 'ResourceConflict' ? undefined : Identifier;

/** One type's operations through Cloud Control. */
export class Operations {
  constructor(
    private readonly schema: ResourceSchema,
    private readonly nameProperty: string | undefined,
  ) {}

  async create(creation: Creation<JsonObject>): Promise<Physical & Progress> {
    const { aws } = creation;
    const earlier = creation.resumed && this.#tokenExpired(creation) ? await this.find(creation) : undefined;
    if (earlier) return { ...earlier, ready: true };
    const event = await this.#send(creation);
    if (!succeeded(event)) {
      throw new FailedCreate(problemOf(event), {
        remnant: remnantOf(event),
        retry: (attempt) => outwait(aws, event, attempt),
      });
    }
    const id = present(event.Identifier, 'an identifier');
    return { ...(await this.#describe(aws, id, withName(this.nameProperty, creation))), ready: true };
  }

  async resume(creation: Creation<JsonObject>): Promise<Physical | undefined> {
    if (this.#tokenExpired(creation)) return this.find(creation);
    // Only sending the token again tells which request was ours. If none can have been, nothing is sent.
    const requests = await creation.aws.all(
      cloudControl,
      (NextToken) =>
        new ListResourceRequestsCommand({ NextToken, ResourceRequestStatusFilter: { Operations: ['CREATE'] } }),
      (page) => [page.ResourceRequestStatusSummaries, page.NextToken],
    );
    const mayBeOurs = ({ TypeName, EventTime }: ProgressEvent) =>
      TypeName === this.schema.type && (EventTime?.getTime() ?? Infinity) >= creation.since - CLOCK_SKEW;
    if (!requests.some(mayBeOurs)) return undefined;
    const event = await tolerating(tolerating(this.#send(creation), 'ValidationException'), 'AlreadyExistsException');
    const id = event && remnantOf(event);
    return id === undefined ? undefined : { id, ref: id, attributes: {} };
  }

  async reconcile({ aws, id, previous, properties }: Change<JsonObject>): Promise<Progress> {
    const { type: TypeName } = this.schema;
    for (let attempt = 1; ; attempt++) {
      const live = modelOf(await aws.send(cloudControl, this.#get(id)));
      const patch = patchFor(this.schema, previous as JsonObject, properties, live);
      if (patch.length === 0 && !this.#dropsHiddenValue(previous, properties))
        return { ...identify(this.schema, id, live, properties), ready: true };
      const request = new UpdateResourceCommand({
        TypeName,
        Identifier: id,
        PatchDocument: JSON.stringify(patch),
        ClientToken: randomUUID(),
      });
      const event = await completion(aws, request).catch((error: unknown) => {
        const immutable = isAwsError(error, 'NotUpdatableException') || isAwsError(error, 'UnsupportedActionException');
        throw immutable ? new NeedsReplacement(error.problems) : error;
      });
      if (succeeded(event)) return { ...(await this.#describe(aws, id, properties)), ready: true };
      if (event.ErrorCode === 'NotUpdatable') throw new NeedsReplacement(problemOf(event));
      if (!(await outwait(aws, event, attempt))) throw new CrowflyError(problemOf(event));
    }
  }

  async read({
    aws,
    id,
    properties,
  }: Pick<Existing<JsonObject>, 'aws' | 'id' | 'properties'>): Promise<Observed<JsonObject> | undefined> {
    const found = await aws.sendIfExists(cloudControl, this.#get(id));
    if (!found) return undefined;
    const live = modelOf(found);
    const settable = Object.entries(live).filter(([name]) => Object.hasOwn(this.schema.properties.members, name));
    return {
      ...identify(this.schema, found.ResourceDescription?.Identifier ?? id, live, properties),
      properties: Object.fromEntries(settable),
    };
  }

  async find(creation: Creation<JsonObject>): Promise<Physical | undefined> {
    const properties = withName(this.nameProperty, creation);
    const id = identifierOf(this.schema, properties);
    return id === undefined ? undefined : this.read({ aws: creation.aws, id, properties });
  }

  list({ aws }: Context): Promise<string[]> {
    return aws.all(
      cloudControl,
      (NextToken) => new ListResourcesCommand({ TypeName: this.schema.type, NextToken }),
      (page) => [page.ResourceDescriptions?.flatMap(({ Identifier }) => Identifier ?? []), page.NextToken],
    );
  }

  async delete({ aws, id }: Existing<JsonObject>): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      const request = new DeleteResourceCommand({
        TypeName: this.schema.type,
        Identifier: id,
        ClientToken: randomUUID(),
      });
      // "Not found" is an answer here, and no lag to wait out.
      const event = await tolerating(
        completion(aws.with({ history: justCreated(0) }), request),
        'ResourceNotFoundException',
      );
      if (!event || succeeded(event) || event.ErrorCode === 'NotFound') return;
      if (!(await outwait(aws, event, attempt))) throw new CrowflyError(problemOf(event));
    }
  }

  #send(creation: Creation<JsonObject>): Promise<ProgressEvent> {
    const DesiredState = JSON.stringify(withName(this.nameProperty, creation));
    return completion(
      creation.aws,
      new CreateResourceCommand({ TypeName: this.schema.type, DesiredState, ClientToken: creation.token }),
    );
  }

  #get(Identifier: string): GetResourceCommand {
    return new GetResourceCommand({ TypeName: this.schema.type, Identifier });
  }

  /** A progress event's own model is often partial. */
  async #describe(aws: Aws, id: string, sent: JsonObject): Promise<Physical> {
    const found = await aws.with({ history: justCreated(aws.clock.now()) }).send(cloudControl, this.#get(id));
    return identify(this.schema, id, modelOf(found), sent);
  }

  /** Leaving it out is the only way to remove a write-only property, so even an empty patch has work to do. */
  #dropsHiddenValue(previous: Partial<JsonObject>, wanted: JsonObject): boolean {
    return this.schema.writeOnly.some(([name = '']) => previous[name] !== undefined && wanted[name] === undefined);
  }

  #tokenExpired({ aws, since }: Creation<JsonObject>): boolean {
    return aws.clock.now() - since > TOKEN_LIFE;
  }
}
