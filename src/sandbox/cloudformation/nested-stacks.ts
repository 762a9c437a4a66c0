import type * as Api from '@aws-sdk/client-cloudformation';
import { generateName } from '../../core/generated-name.ts';
import { isObject } from '../../core/json.ts';
import { readText } from '../../template/scalars.ts';
import { defineDirectly } from './definition.ts';
import { tagsOf } from './evaluation.ts';
import type { Lifecycle, Tags } from './lifecycle.ts';
import { type Context, type Definition, mustFindStack, refuseUnlessUpdatable, type Resource, Stack } from './stack.ts';
import { readSubmission } from './submission.ts';

export interface StackOperations {
  create(definition: Definition, onFailure: Api.OnFailure): Promise<void>;
  update(definition: Definition): Promise<void>;
  delete(): Promise<void>;
}

/** What a parent's resource asks its nested stack to be. */
export function submissionFor(context: Context, parent: Stack, { properties }: Resource, inherited: Tags) {
  const { TemplateURL, Parameters, Tags: own = [] } = properties;
  return readSubmission(context, {
    TemplateURL: readText(TemplateURL),
    Parameters: Object.entries(isObject(Parameters) ? Parameters : {}).map(([ParameterKey, value]) => {
      const ParameterValue = readText(value);
      if (ParameterValue !== undefined) return { ParameterKey, ParameterValue };
      throw new Error('Value of property Parameters must be an object with String (or simple type) properties');
    }),
    Tags: Object.entries({ ...inherited, ...tagsOf({ tags: own as unknown as Api.Tag[] }) }).map(([Key, Value]) => ({
      Key,
      Value,
    })),
    Capabilities: [...(parent.definition?.capabilities ?? [])],
  });
}

export const attributesOf = ({ outputs }: Stack) =>
  Object.fromEntries(outputs.map(({ OutputKey, OutputValue }) => [`Outputs.${OutputKey}`, OutputValue]));

export function nestedLifecycle(
  context: Context,
  parent: Stack,
  operate: (child: Stack) => StackOperations,
): Lifecycle {
  const definitionOf = async (child: Stack, resource: Resource, tags: Tags) =>
    defineDirectly(context, child, await submissionFor(context, parent, resource, tags));

  function conclude(resource: Resource, child: Stack, wanted: Api.StackStatus, verb: string): void {
    if (child.status === wanted) return void (resource.attributes = attributesOf(child));
    const reason = child.events.find(({ ResourceStatus }) => ResourceStatus?.endsWith('_FAILED'))?.ResourceStatusReason;
    throw new Error(`Embedded stack ${child.id} was not successfully ${verb}: ${reason ?? child.reason}`);
  }

  return {
    async create(resource, tags) {
      const child = new Stack(
        generateName({ maxLength: 128 }, parent.name, resource.logicalId, {}),
        context.environment,
      );
      const definition = await definitionOf(child, resource, tags);
      child.parent = parent;
      context.stacks.push(child);
      resource.id = resource.ref = child.id;
      await operate(child).create(definition, 'DO_NOTHING');
      conclude(resource, child, 'CREATE_COMPLETE', 'created');
    },
    async update(resource, tags) {
      const child = mustFindStack(context, resource.id);
      refuseUnlessUpdatable(child);
      await operate(child).update(await definitionOf(child, resource, tags));
      conclude(resource, child, 'UPDATE_COMPLETE', 'updated');
    },
    async delete(resource) {
      const child = mustFindStack(context, resource.id);
      if (!child.deletedAt) await operate(child).delete();
      conclude(resource, child, 'DELETE_COMPLETE', 'deleted');
    },
  };
}
