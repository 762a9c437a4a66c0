import { randomUUID } from 'node:crypto';
import type * as Api from '@aws-sdk/client-cloudformation';
import { arnOf, type Environment } from '../../core/environment.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import { NESTED_STACK } from '../../core/nested-stacks.ts';
import type { DeletionPolicy } from '../../core/policies.ts';
import type { BoundTemplate } from '../../template/bound-template.ts';
import type { Types } from '../cloud-control/types.ts';
import { type GapCall, type Host, ServiceError } from '../gaps/gap.ts';
import type { Lookups } from './lookups.ts';

export const invalid = (message: string) => new ServiceError({ code: 'ValidationError', message });

/** One call, and the stacks of its account and region, deleted ones included. */
export interface Context {
  readonly call: Omit<GapCall, 'input' | 'forward'>;
  readonly host: Host;
  readonly environment: Environment;
  readonly types: Types;
  readonly stacks: Stack[];
}

/** What a request says that a stack is to be, before any transform has run. */
export interface Submission {
  readonly body: string;
  readonly template: JsonObject;
  /** Every one that the template declares, unmasked. */
  readonly parameters: readonly Api.Parameter[];
  readonly tags: readonly Api.Tag[];
  readonly capabilities: readonly Api.Capability[];
}

export interface Definition extends Submission {
  /** The same object as `template` if that has no transforms. */
  readonly processed: JsonObject;
  readonly bound: BoundTemplate;
  readonly lookups: Lookups;
  /** Logical ids, each after those that it needs. */
  readonly order: readonly string[];
}

export interface Resource {
  readonly logicalId: string;
  readonly type: string;
  /** Its handler's identifier. Absent until it exists. */
  id?: string;
  /** The physical id, which is also what `Ref` gives. */
  ref?: string;
  attributes: Partial<Record<string, Json>>;
  /** As evaluated, with references to secrets still as text. */
  properties: JsonObject;
  /** Its other attributes in the template, such as `Metadata`. */
  settings: JsonObject;
  deletionPolicy: DeletionPolicy;
  status?: Api.ResourceStatus;
  reason?: string;
  time?: Date;
}

export interface ChangeSet {
  readonly id: string;
  readonly input: Api.CreateChangeSetInput;
  readonly submission: Submission;
  readonly createdAt: Date;
  processed?: JsonObject;
  definition?: Definition;
  changes: Api.ResourceChange[];
  imported: Resource[];
  failure?: string;
  execution: Api.ExecutionStatus;
}

export class Stack {
  readonly id: string;
  readonly createdAt = new Date();
  /** In the order in which they can be made. */
  readonly resources = new Map<string, Resource>();
  /** Newest first. */
  readonly events: Api.StackEvent[] = [];
  readonly tokens = new Set<string>();
  changeSets: ChangeSet[] = [];
  status: Api.StackStatus = 'REVIEW_IN_PROGRESS';
  reason?: string;
  definition?: Definition;
  outputs: Api.Output[] = [];
  /** The names of the exports that it reads. */
  imports = new Set<string>();
  parent?: Stack;
  isProtected = false;
  roleArn?: string;
  /** Of the request that is being carried out. */
  token?: string;
  updatedAt?: Date;
  deletedAt?: Date;

  constructor(
    readonly name: string,
    environment: Environment,
  ) {
    if (!/^[a-zA-Z][-a-zA-Z0-9]{0,127}$/.test(name))
      throw invalid(`Stack name ${name} must have at most 128 characters and satisfy [a-zA-Z][-a-zA-Z0-9]*`);
    this.id = arnOf(environment, 'cloudformation', `stack/${name}/${randomUUID()}`);
  }

  get root(): Stack {
    return this.parent?.root ?? this;
  }

  enter(status: Api.StackStatus, reason?: string): void {
    Object.assign(this, { status, reason });
    if (status === 'DELETE_COMPLETE') this.deletedAt = new Date();
    this.#tell({ logicalId: this.name, type: NESTED_STACK, ref: this.id }, status as Api.ResourceStatus, reason);
  }

  note(resource: Resource, status: Api.ResourceStatus, reason?: string): void {
    Object.assign(resource, { status, reason, time: new Date() });
    this.#tell(resource, status, reason);
  }

  #tell(subject: Pick<Resource, 'logicalId' | 'type' | 'ref'>, status: Api.ResourceStatus, reason?: string): void {
    this.events.unshift({
      EventId: randomUUID(),
      StackId: this.id,
      StackName: this.name,
      LogicalResourceId: subject.logicalId,
      PhysicalResourceId: subject.ref ?? '',
      ResourceType: subject.type,
      ResourceStatus: status,
      ResourceStatusReason: reason,
      Timestamp: new Date(),
      ClientRequestToken: this.token,
    });
  }
}

export const liveStacks = ({ stacks }: Context) => stacks.filter(({ deletedAt }) => !deletedAt);

/** A deleted stack is found only by its id. */
export const findStack = ({ stacks }: Context, nameOrId: string | undefined) =>
  stacks.find(({ id, name, deletedAt }) => id === nameOrId || (name === nameOrId && !deletedAt));

export function mustFindStack(context: Context, nameOrId: string | undefined): Stack {
  const stack = findStack(context, nameOrId);
  if (stack) return stack;
  throw invalid(`Stack with id ${nameOrId} does not exist`);
}

export const isUpdatable = ({ status }: Stack) => /^(CREATE|(UPDATE|IMPORT)(_ROLLBACK)?)_COMPLETE$/.test(status);

export function refuseUnlessUpdatable(stack: Stack): void {
  if (!isUpdatable(stack)) throw invalid(`Stack:${stack.id} is in ${stack.status} state and can not be updated.`);
}

export const exportsOf = (context: Context) =>
  liveStacks(context).flatMap((stack) =>
    stack.outputs.flatMap(({ ExportName: name, OutputValue: value = '' }) => (name ? { stack, name, value } : [])),
  );

export const importersOf = (context: Context, exportName: string) =>
  liveStacks(context).flatMap(({ name, imports }) => (imports.has(exportName) ? name : []));

export const listed = (names: Iterable<string | undefined>) => `[${[...names].join(', ')}]`;
