// The rules of an import change set.
import type * as Api from '@aws-sdk/client-cloudformation';
import { groupedBy } from '../../core/collections.ts';
import { type JsonObject, own, sameJson } from '../../core/json.ts';
import { NESTED_STACK } from '../../core/nested-stacks.ts';
import { loadSchemas } from '../../schema/load.ts';
import { readText } from '../../template/scalars.ts';
import { typeOf } from './definition.ts';
import { changesOf, Evaluation, tagsOf } from './evaluation.ts';
import { HandledLifecycle } from './lifecycle.ts';
import { attributesOf, submissionFor } from './nested-stacks.ts';
import {
  type Context,
  type Definition,
  invalid,
  isUpdatable,
  listed,
  liveStacks,
  mustFindStack,
  type Resource,
  type Stack,
} from './stack.ts';
import { sectionOf } from './submission.ts';

const MOST_IMPORTS = 200;

/** The properties that identify a resource of the type, if it can be imported. */
async function identifierOf(type: string): Promise<readonly string[] | undefined> {
  if (type === NESTED_STACK) return ['StackId'];
  const schema = (await loadSchemas([type])).get(type);
  return schema?.provisionable ? schema.identifier : undefined;
}

export async function identifierSummaries(template: JsonObject): Promise<Api.ResourceIdentifierSummary[]> {
  const byType = groupedBy(Object.entries(sectionOf(template, 'Resources')), ([, { Type }]) => readText(Type) ?? '');
  const summaries: Api.ResourceIdentifierSummary[] = [];
  for (const [ResourceType, entries] of byType) {
    const keys = await identifierOf(ResourceType);
    if (keys)
      summaries.push({ ResourceType, LogicalResourceIds: entries.map(([id]) => id), ResourceIdentifiers: [...keys] });
  }
  return summaries;
}

async function checkEntry(stack: Stack, definition: Definition, entry: Api.ResourceToImport): Promise<void> {
  const { LogicalResourceId: logicalId = '', ResourceType: type = '', ResourceIdentifier = {} } = entry;
  const declared = definition.bound.resources.get(logicalId);
  if (!declared)
    throw invalid(`The logical resource ids [${logicalId}] provided in ResourceToImport do not exist in the template.`);
  if (stack.resources.has(logicalId))
    throw invalid(`Resources [${logicalId}] passed in ResourceToImport are already in a stack.`);
  if (typeOf(declared) !== type)
    throw invalid(`Resource type of [${logicalId}] passed in ResourceToImport does not match the template.`);
  const keys = await identifierOf(type);
  if (!keys) throw invalid(`ResourceTypes [${type}] are not supported for Import`);
  if (!sameJson(Object.keys(ResourceIdentifier).sort(), keys.toSorted()))
    throw invalid(`Invalid resource identifier for resource type ${type}. Expected ${listed(keys)}`);
}

/** The refusals that need no look at the resources. */
export async function checkImport(
  context: Context,
  stack: Stack,
  definition: Definition,
  input: Api.CreateChangeSetInput,
): Promise<void> {
  const { ResourcesToImport: entries = [], RoleARN = stack.roleArn } = input;
  if (entries.length === 0) throw invalid('Must Provide at least one resource to import');
  if (entries.length > MOST_IMPORTS) throw invalid(`An import can hold at most ${MOST_IMPORTS} resources`);
  for (const entry of entries) await checkEntry(stack, definition, entry);
  const ids = entries.map(({ LogicalResourceId = '' }) => LogicalResourceId);
  const written = sectionOf(definition.processed, 'Resources');
  const bare = ids.filter((id) => own(written, id)?.DeletionPolicy === undefined);
  if (bare.length > 0)
    throw invalid(
      `The following resources to import ${listed(bare)} must have DeletionPolicy attribute specified in the template.`,
    );
  const changed = (await changesOf(context, stack, definition)).map(({ LogicalResourceId = '' }) => LogicalResourceId);
  const others = changed.filter((id) => !ids.includes(id));
  if (others.length > 0)
    throw invalid(
      `You have modified resources ${listed(others)} in your template that are not being imported. ` +
        'Update, create or delete operations cannot be executed during import operations.',
    );
  const same = {
    Outputs: sameJson(sectionOf(stack.definition?.processed, 'Outputs'), sectionOf(definition.processed, 'Outputs')),
    RoleArn: RoleARN === stack.roleArn,
    Tags: sameJson(tagsOf(stack.definition), tagsOf(definition)),
  };
  const modified = Object.entries(same).flatMap(([name, isSame]) => (isSame ? [] : name));
  if (modified.length > 0)
    throw invalid(`As part of the import operation, you cannot modify or add ${listed(modified)}`);
}

async function adoptStack(context: Context, parent: Stack, definition: Definition, resource: Resource, id: string) {
  const child = mustFindStack(context, id);
  if (!isUpdatable(child)) throw new Error(`Stack ${child.id} is in ${child.status} state and cannot be imported`);
  if (child === parent || parent.parent || [...child.resources.values()].some(({ type }) => type === NESTED_STACK))
    throw new Error(`Stack ${child.id} cannot be imported: an import supports only one level of nesting`);
  const wanted = await submissionFor(context, parent, resource, tagsOf(definition));
  const same = {
    template: sameJson(wanted.template, child.definition?.template),
    parameters: sameJson(wanted.parameters, child.definition?.parameters),
    tags: sameJson(tagsOf(wanted), tagsOf(child.definition)),
  };
  const [differing] = Object.entries(same).find(([, isSame]) => !isSame) ?? [];
  if (differing) throw new Error(`The ${differing} of ${resource.logicalId} must match the existing stack ${child.id}`);
  Object.assign(resource, { id: child.id, ref: child.id, attributes: attributesOf(child) });
}

export function refuseIfHeld(context: Context, { type, id, ref }: Resource, alsoHeld: readonly Resource[] = []): void {
  const isIt = (other: Resource) =>
    other.type === type && other.id === id && !/^DELETE_(COMPLETE|SKIPPED)/.test(other.status ?? '');
  const holder = liveStacks(context).find(({ resources }) => [...resources.values()].some(isIt));
  if (holder) throw invalid(`${ref} already exists in stack ${holder.id}`);
  if (alsoHeld.some(isIt)) throw invalid(`${ref} cannot be imported under two logical ids`);
}

/** Finds the resources, changing none. Rejects with the reason that the change set is to show. */
export async function findImports(
  context: Context,
  stack: Stack,
  definition: Definition,
  entries: Api.ResourceToImport[],
): Promise<Resource[]> {
  const resources = new Map(stack.resources);
  const evaluation = new Evaluation(context, resources, definition);
  const found: Resource[] = [];
  for (const logicalId of definition.order) {
    const identifier = entries.find(({ LogicalResourceId }) => LogicalResourceId === logicalId)?.ResourceIdentifier;
    if (!identifier) continue;
    const resource = await evaluation.resource(logicalId);
    const id = ((await identifierOf(resource.type)) ?? []).map((key) => identifier[key]).join('|');
    if (resource.type === NESTED_STACK) await adoptStack(context, stack, definition, resource, id);
    else await (await HandledLifecycle.open(context, stack, resource)).adopt(resource, id);
    refuseIfHeld(context, resource, found);
    resources.set(logicalId, resource);
    found.push(resource);
  }
  return found;
}
