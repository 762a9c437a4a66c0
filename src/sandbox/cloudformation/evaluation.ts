// What a definition comes to, given the resources that its stack has.
import type * as Api from '@aws-sdk/client-cloudformation';
import { pick } from '../../core/collections.ts';
import { type JsonObject, own, sameJson } from '../../core/json.ts';
import { NESTED_STACK } from '../../core/nested-stacks.ts';
import { Unknown } from '../../core/value.ts';
import type { BoundResource } from '../../template/bound-template.ts';
import { readText } from '../../template/scalars.ts';
import type { Scope } from '../../template/scope.ts';
import { typeOf } from './definition.ts';
import {
  type Context,
  type Definition,
  exportsOf,
  findStack,
  invalid,
  listed,
  type Resource,
  type Stack,
} from './stack.ts';
import { sectionOf } from './submission.ts';

const SETTINGS = ['Metadata', 'DeletionPolicy', 'UpdateReplacePolicy', 'UpdatePolicy', 'CreationPolicy'];

export class Evaluation {
  /** The exports that have been read. */
  readonly imports = new Set<string>();
  readonly #scope: Scope;

  /** In a `preview`, what does not exist yet is unknown. Otherwise it is an error. */
  constructor(
    context: Context,
    resources: ReadonlyMap<string, Resource>,
    readonly definition: Definition,
    preview = false,
  ) {
    const missing = (message: string) => {
      if (preview) return new Unknown(message);
      throw invalid(message);
    };
    this.#scope = {
      ...definition.lookups.outside,
      ref: (logicalId) => resources.get(logicalId)?.ref ?? missing(`Unresolved resource dependencies [${logicalId}]`),
      attribute: (logicalId, name) =>
        own(resources.get(logicalId)?.attributes, name) ?? missing(`Attribute ${name} does not exist for ${logicalId}`),
      importValue: (exportName) => {
        this.imports.add(exportName);
        const found = exportsOf(context).find(({ name }) => name === exportName);
        return found?.value ?? missing(`No export named ${exportName} found`);
      },
      stackOutput: ({ stackName, outputName, region = context.environment.region, roleArn }) => {
        if (roleArn || region !== context.environment.region)
          throw invalid("The sandbox's CloudFormation reads no outputs from other accounts or regions.");
        const found = findStack(context, stackName)?.outputs.find(({ OutputKey }) => OutputKey === outputName);
        return found?.OutputValue ?? missing(`No output named ${outputName} found in stack ${stackName}`);
      },
    };
  }

  declared(logicalId: string): BoundResource {
    return this.definition.bound.resources.get(logicalId) as BoundResource;
  }

  /** The resource as the template wants it, with no identity yet. */
  async resource(logicalId: string): Promise<Resource> {
    const { lookups, processed } = this.definition;
    const declared = this.declared(logicalId);
    return {
      logicalId,
      type: typeOf(declared),
      attributes: {},
      properties: (await lookups.answering(() => declared.properties(this.#scope))) as JsonObject,
      settings: pick(own(sectionOf(processed, 'Resources'), logicalId) ?? {}, SETTINGS),
      deletionPolicy: declared.deletionPolicy,
    };
  }

  outputs(): Promise<Api.Output[]> {
    const { lookups, bound, processed } = this.definition;
    return lookups.answering(() =>
      [...bound.outputs].map(([OutputKey, output]) => ({
        OutputKey,
        OutputValue: output.value(this.#scope) as string,
        ExportName: output.exportName,
        Description: readText(own(sectionOf(processed, 'Outputs'), OutputKey)?.Description),
      })),
    );
  }
}

export const isSame = (a: Resource, b: Resource) =>
  sameJson(a.properties, b.properties) && sameJson(a.settings, b.settings);

export const tagsOf = (definition: Pick<Definition, 'tags'> | undefined) =>
  Object.fromEntries((definition?.tags ?? []).map(({ Key = '', Value = '' }) => [Key, Value]));

/** The resources that the definition itself adds, changes or removes: not those that change only as a result. */
export async function changesOf(context: Context, stack: Stack, definition: Definition): Promise<Api.ResourceChange[]> {
  const evaluation = new Evaluation(context, stack.resources, definition, true);
  const change = (Action: Api.ChangeAction, { logicalId, type, ref }: Resource) => ({
    Action,
    LogicalResourceId: logicalId,
    ResourceType: type,
    PhysicalResourceId: ref,
  });
  const changes: Api.ResourceChange[] = [];
  for (const logicalId of definition.order) {
    const [current, wanted] = [stack.resources.get(logicalId), await evaluation.resource(logicalId)];
    if (current && current.type !== wanted.type)
      throw invalid(
        `Update of resource type is not permitted. The new template modifies resource type of the following resources: ${listed([logicalId])}`,
      );
    if (!current) changes.push(change('Add', wanted));
    else if (!isSame(current, wanted)) changes.push(change('Modify', current));
  }
  const removed = [...stack.resources.values()].filter(({ logicalId }) => !definition.bound.resources.has(logicalId));
  return [...changes, ...removed.map((resource) => change('Remove', resource))];
}

/** A stack with nested ones always has something to update, since their templates are read only then. */
export async function changesNothing(context: Context, stack: Stack, definition: Definition): Promise<boolean> {
  return (
    (await changesOf(context, stack, definition)).length === 0 &&
    ![...stack.resources.values()].some(({ type }) => type === NESTED_STACK) &&
    sameJson(tagsOf(stack.definition), tagsOf(definition)) &&
    sameJson(stack.definition?.parameters, definition.parameters) &&
    sameJson(stack.outputs, await new Evaluation(context, stack.resources, definition, true).outputs())
  );
}
