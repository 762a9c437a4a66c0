// Carries out a create, update, import or delete of one stack, a resource at a time.
import { setTimeout } from 'node:timers/promises';
import type * as Api from '@aws-sdk/client-cloudformation';
import { messageOf } from '../../core/errors.ts';
import { sameJson } from '../../core/json.ts';
import { NESTED_STACK } from '../../core/nested-stacks.ts';
import type { DeletionPolicy } from '../../core/policies.ts';
import { isCustomResource } from '../../schema/resource-schema.ts';
import { CDK_METADATA } from '../../template/resources.ts';
import { customLifecycle } from './custom-resources.ts';
import { Evaluation, isSame, tagsOf } from './evaluation.ts';
import { HandledLifecycle, inert, type Lifecycle, type Tags } from './lifecycle.ts';
import { nestedLifecycle, type StackOperations } from './nested-stacks.ts';
import {
  type Context,
  type Definition,
  exportsOf,
  findStack,
  importersOf,
  listed,
  type Resource,
  type Stack,
} from './stack.ts';

/** No operation is over by the time that it is answered. */
export const SHORTEST_STEP = 100;
const BY_USER = 'User Initiated';

/** Each method has set the stack's status by the time that it returns its promise, and ends in a status too. */
export class Operation implements StackOperations {
  /** The old copies of replaced resources, which go once everything else has worked. */
  #replaced: { old: Resource; policy: DeletionPolicy }[] = [];
  readonly #created = new Set<Resource>();
  readonly #tagged = new Map<string, Tags>();

  constructor(
    private readonly context: Context,
    private readonly stack: Stack,
  ) {}

  async create(definition: Definition, onFailure: Api.OnFailure): Promise<void> {
    const { stack } = this;
    stack.definition = definition;
    await this.#begin('CREATE_IN_PROGRESS');
    const failure = await this.#converge(definition, {});
    if (failure === undefined) return stack.enter('CREATE_COMPLETE');
    if (onFailure === 'DO_NOTHING') return stack.enter('CREATE_FAILED', failure);
    const [phase, request] =
      onFailure === 'DELETE' ? (['DELETE', 'Delete'] as const) : (['ROLLBACK', 'Rollback'] as const);
    stack.enter(`${phase}_IN_PROGRESS`, `${failure} ${request} requested by user.`);
    await this.#empty(phase);
  }

  async update(definition: Definition): Promise<void> {
    const { stack } = this;
    const previous = stack.definition ?? definition;
    Object.assign(stack, { definition, updatedAt: new Date() });
    await this.#begin('UPDATE_IN_PROGRESS');
    const failure = await this.#converge(definition, tagsOf(previous));
    if (failure === undefined) return this.#cleanUp('UPDATE_COMPLETE', definition);
    stack.definition = previous;
    stack.enter('UPDATE_ROLLBACK_IN_PROGRESS', failure);
    this.#replaced = this.#replaced.map(({ old }) => {
      const copy = stack.resources.get(old.logicalId) as Resource;
      stack.resources.set(old.logicalId, old);
      this.#tagged.delete(old.logicalId);
      return { old: copy, policy: 'Delete' };
    });
    const stuck = await this.#converge(previous, tagsOf(previous));
    if (stuck === undefined) return this.#cleanUp('UPDATE_ROLLBACK_COMPLETE', previous);
    stack.enter('UPDATE_ROLLBACK_FAILED', stuck);
  }

  async import(definition: Definition, imported: readonly Resource[]): Promise<void> {
    const { stack, context } = this;
    Object.assign(stack, { definition, updatedAt: new Date() });
    const begun = this.#begin('IMPORT_IN_PROGRESS');
    for (const resource of imported) {
      stack.resources.set(resource.logicalId, resource);
      stack.note(resource, 'IMPORT_IN_PROGRESS');
    }
    await begun;
    const evaluation = new Evaluation(context, stack.resources, definition, true);
    for (const logicalId of definition.order) await evaluation.resource(logicalId);
    stack.imports = new Set([...stack.imports, ...evaluation.imports]);
    for (const resource of imported) {
      const child = resource.type === NESTED_STACK ? findStack(context, resource.id) : undefined;
      if (child) child.parent = stack;
      stack.note(resource, 'IMPORT_COMPLETE');
      stack.note(resource, 'UPDATE_COMPLETE');
    }
    this.#sort(definition);
    stack.enter('IMPORT_COMPLETE');
  }

  async delete(retained: readonly string[] = []): Promise<void> {
    const { stack } = this;
    const { status } = stack;
    if (status === 'REVIEW_IN_PROGRESS') return stack.enter('DELETE_COMPLETE');
    await this.#begin('DELETE_IN_PROGRESS');
    const inUse = this.#exportInUse([]);
    if (inUse) return stack.enter(status, `Delete canceled. ${inUse}`);
    await this.#empty('DELETE', retained);
  }

  #begin(status: Api.StackStatus): Promise<void> {
    this.stack.enter(status, BY_USER);
    return this.#pause();
  }

  #pause(): Promise<void> {
    return setTimeout(SHORTEST_STEP, undefined, { signal: this.context.host.signal });
  }

  async #lifecycle(resource: Resource): Promise<Lifecycle> {
    const { context, stack } = this;
    context.host.signal.throwIfAborted();
    if (resource.type === CDK_METADATA) return inert;
    if (resource.type === NESTED_STACK)
      return nestedLifecycle(context, stack, (child) => new Operation(context, child));
    return isCustomResource(resource.type)
      ? customLifecycle(context, stack)
      : HandledLifecycle.open(context, stack, resource);
  }

  /** Gives the reason if it fails. */
  async #converge(definition: Definition, previousTags: Tags): Promise<string | undefined> {
    const { stack, context } = this;
    const evaluation = new Evaluation(context, stack.resources, definition);
    try {
      for (const logicalId of definition.order) await this.#apply(evaluation, logicalId, previousTags);
      const outputs = await evaluation.outputs();
      const taken = exportsOf(context).find(
        (one) => one.stack !== stack && outputs.some(({ ExportName }) => ExportName === one.name),
      );
      if (taken) return `Export with name ${taken.name} is already exported by stack ${taken.stack.name}.`;
      const inUse = this.#exportInUse(outputs);
      if (!inUse) Object.assign(stack, { outputs, imports: evaluation.imports });
      return inUse;
    } catch (error) {
      return messageOf(error);
    }
  }

  async #apply(evaluation: Evaluation, logicalId: string, previousTags: Tags): Promise<void> {
    const { stack } = this;
    const [tags, tagsBefore] = [tagsOf(evaluation.definition), this.#tagged.get(logicalId) ?? previousTags];
    const current = stack.resources.get(logicalId);
    const wanted = await evaluation.resource(logicalId);
    const exists = current?.id !== undefined;
    if (exists && isSame(current, wanted) && sameJson(tags, tagsBefore) && wanted.type !== NESTED_STACK) return;
    const verb = exists ? 'UPDATE' : 'CREATE';
    const retire = (old: Resource) =>
      this.#replaced.push({ old, policy: evaluation.declared(logicalId).replacePolicy });
    try {
      if (!exists) stack.resources.set(logicalId, wanted);
      stack.note(current ?? wanted, `${verb}_IN_PROGRESS`);
      const lifecycle = await this.#lifecycle(wanted);
      const replacement = exists && lifecycle.replacement?.(current, wanted);
      if (exists && replacement === 'delete-first') await lifecycle.delete(current);
      stack.resources.set(logicalId, wanted);
      this.#tagged.set(logicalId, tags);
      if (exists && !replacement) {
        Object.assign(wanted, {
          id: current.id,
          ref: current.ref,
          attributes: current.attributes,
          status: current.status,
          time: current.time,
        });
        await lifecycle.update(wanted, tags, current, tagsBefore);
        if (wanted.id !== current.id) retire(current);
      } else {
        if (exists && replacement === 'create-first') retire(current);
        this.#created.add(wanted);
        await lifecycle.create(wanted, tags);
      }
      stack.note(wanted, `${verb}_COMPLETE`);
    } catch (cause) {
      stack.note(stack.resources.get(logicalId) ?? wanted, `${verb}_FAILED`, messageOf(cause));
      throw new Error(`The following resource(s) failed to ${verb.toLowerCase()}: [${logicalId}].`, { cause });
    }
  }

  /** Why the stack's exports cannot become these. */
  #exportInUse(outputs: readonly Api.Output[]): string | undefined {
    for (const { ExportName: name, OutputValue } of this.stack.outputs) {
      const users = name === undefined ? [] : importersOf(this.context, name);
      const next = outputs.find(({ ExportName }) => ExportName === name);
      if (users.length > 0 && next?.OutputValue !== OutputValue)
        return `Export ${name} cannot be ${next ? 'updated' : 'deleted'} as it is in use by ${users.join(', ')}`;
    }
    return undefined;
  }

  /** A deletion that fails here does not fail the update: the stack just lets go of the resource. */
  async #cleanUp(end: 'UPDATE_COMPLETE' | 'UPDATE_ROLLBACK_COMPLETE', definition: Definition): Promise<void> {
    const { stack } = this;
    stack.enter(`${end}_CLEANUP_IN_PROGRESS`);
    await this.#pause();
    const removed = [...stack.resources.values()].filter(({ logicalId }) => !definition.bound.resources.has(logicalId));
    let clean = true;
    for (const resource of removed.toReversed()) {
      clean = (await this.#remove(resource, resource.deletionPolicy)) && clean;
      stack.resources.delete(resource.logicalId);
    }
    for (const { old, policy } of this.#replaced.toReversed()) clean = (await this.#remove(old, policy)) && clean;
    this.#sort(definition);
    stack.enter(end, clean ? undefined : 'Update successful. One or more resources could not be deleted.');
  }

  #sort({ order }: Definition): void {
    const { resources } = this.stack;
    for (const logicalId of order) {
      const resource = resources.get(logicalId);
      if (resource && resources.delete(logicalId)) resources.set(logicalId, resource);
    }
  }

  async #empty(phase: 'DELETE' | 'ROLLBACK', retained: readonly string[] = []): Promise<void> {
    const { stack } = this;
    for (const resource of [...stack.resources.values()].toReversed()) {
      if (resource.status === 'DELETE_COMPLETE' || resource.status === 'DELETE_SKIPPED') continue;
      if (await this.#remove(resource, retained.includes(resource.logicalId) ? 'Retain' : resource.deletionPolicy))
        continue;
      return stack.enter(
        `${phase}_FAILED`,
        `The following resource(s) failed to delete: ${listed([resource.logicalId])}.`,
      );
    }
    stack.imports.clear();
    stack.enter(`${phase}_COMPLETE`);
  }

  /** Whether the stack is rid of it. */
  async #remove(resource: Resource, policy: DeletionPolicy): Promise<boolean> {
    const { stack } = this;
    if (policy === 'Retain' || (policy === 'RetainExceptOnCreate' && !this.#created.has(resource))) {
      stack.note(resource, 'DELETE_SKIPPED');
      return true;
    }
    try {
      stack.note(resource, 'DELETE_IN_PROGRESS');
      if (resource.id !== undefined) await (await this.#lifecycle(resource)).delete(resource);
      stack.note(resource, 'DELETE_COMPLETE');
    } catch (error) {
      stack.note(resource, 'DELETE_FAILED', messageOf(error));
    }
    return resource.status === 'DELETE_COMPLETE';
  }
}

/** Starts an operation, and leaves it to run behind the answer. Whatever it does outdates the stack's change sets. */
export function launch(
  context: Context,
  stack: Stack,
  token: string | undefined,
  work: (operation: Operation) => Promise<void>,
): void {
  stack.token = token;
  if (token !== undefined) stack.tokens.add(token);
  for (const changeSet of stack.changeSets) if (changeSet.execution === 'AVAILABLE') changeSet.execution = 'OBSOLETE';
  work(new Operation(context, stack)).catch((error: unknown) => {
    if (!context.host.signal.aborted) context.host.log(`CloudFormation failed on ${stack.name}: ${messageOf(error)}\n`);
  });
}
