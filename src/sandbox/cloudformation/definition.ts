// Transforms a submission, binds it to its stack, and orders its resources.
import { unique } from '../../core/collections.ts';
import { CrowflyError } from '../../core/errors.ts';
import { dependenciesFirst } from '../../core/graph.ts';
import { isObject, type JsonObject, mapValues, own } from '../../core/json.ts';
import { Unknown } from '../../core/value.ts';
import { loadSchemas } from '../../schema/load.ts';
import { isCustomResource } from '../../schema/resource-schema.ts';
import { bindTemplate } from '../../template/bind.ts';
import type { BoundResource, BoundTemplate } from '../../template/bound-template.ts';
import { CDK_METADATA } from '../../template/resources.ts';
import { readText } from '../../template/scalars.ts';
import type { Outside } from '../../template/scope.ts';
import { LANGUAGE_EXTENSIONS, macroNamesOf } from '../../template/transforms/macros.ts';
import { Lookups } from './lookups.ts';
import { applyMacros } from './macros.ts';
import { type Context, type Definition, invalid, listed, liveStacks, type Stack, type Submission } from './stack.ts';
import { iamCapabilityOf, requireCapability, sectionOf } from './submission.ts';

const MOST = { Resources: 500, Parameters: 200, Outputs: 200 };
/** Binding drops CDK's usage report, which CloudFormation holds as a resource, so it is bound under this type. */
const KEPT_METADATA = `Kept::${CDK_METADATA}`;

export const typeOf = ({ type }: BoundResource) => (type === KEPT_METADATA ? CDK_METADATA : type);

export const hasTransforms = ({ template }: Pick<Submission, 'template'>) => macroNamesOf(template).length > 0;

const valuesOf = ({ parameters }: Submission) =>
  Object.fromEntries(parameters.map(({ ParameterKey = '', ParameterValue = '' }) => [ParameterKey, ParameterValue]));

export async function transform(context: Context, submission: Submission): Promise<JsonObject> {
  if (!hasTransforms(submission)) return submission.template;
  const declared = sectionOf(submission.template, 'Parameters');
  const parameters = mapValues(valuesOf(submission), (value, name) =>
    readText(own(declared, name)?.Type)?.includes('List') ? value.split(',') : value,
  );
  const functionOf = (name: string) =>
    readText(
      liveStacks(context)
        .flatMap(({ resources }) => [...resources.values()])
        .find(({ type, properties }) => type === 'AWS::CloudFormation::Macro' && properties.Name === name)?.properties
        .FunctionName,
    );
  const processed = await applyMacros(submission.template, { ...context, parameters, functionOf });
  if (!isObject(processed)) throw invalid('Template format error: unsupported structure.');
  return processed as JsonObject;
}

function toBind({ template }: Submission, processed: JsonObject): JsonObject {
  const kept = mapValues(sectionOf(processed, 'Resources'), (resource) =>
    resource.Type === CDK_METADATA ? { ...resource, Type: KEPT_METADATA } : resource,
  );
  return {
    ...processed,
    ...(macroNamesOf(template).includes(LANGUAGE_EXTENSIONS) && { Transform: LANGUAGE_EXTENSIONS }),
    Resources: { ...(processed.Resources as JsonObject), ...kept },
  };
}

function orderOf({ resources, outputs }: BoundTemplate, outside: Outside): string[] {
  const unknown = () => new Unknown('a resource');
  const scopeNoting = (needs: string[]) => {
    const read = (logicalId: string) => (needs.push(logicalId), unknown());
    return { ...outside, ref: read, attribute: read, importValue: unknown, stackOutput: unknown };
  };
  for (const output of outputs.values()) output.value(scopeNoting([]));
  const { order, cycle } = dependenciesFirst(resources.keys(), (logicalId) => {
    const needs = [...(resources.get(logicalId)?.dependsOn ?? [])];
    resources.get(logicalId)?.properties(scopeNoting(needs));
    return needs;
  });
  if (cycle) throw invalid(`Circular dependency between resources: ${listed(unique(cycle))}`);
  return order;
}

async function checkTypes({ resources }: BoundTemplate): Promise<void> {
  const types = unique([...resources.values()].map(typeOf)).filter(
    (type) => type !== CDK_METADATA && !isCustomResource(type),
  );
  const schemas = await loadSchemas(types);
  const strangers = types.filter((type) => !schemas.has(type));
  if (strangers.length > 0) throw invalid(`Template format error: Unrecognized resource types: ${listed(strangers)}`);
}

function checkSizes(template: JsonObject): void {
  if (!isObject(template.Resources) || Object.keys(template.Resources).length === 0)
    throw invalid('Template format error: At least one Resources member must be defined.');
  for (const [name, most] of Object.entries(MOST)) {
    const count = Object.keys(sectionOf(template, name)).length;
    if (count > most)
      throw invalid(
        `Template format error: Number of ${name.toLowerCase()}, ${count}, is greater than maximum allowed, ${most}`,
      );
  }
}

export async function define(
  context: Context,
  stack: Stack,
  submission: Submission,
  processed: JsonObject,
): Promise<Definition> {
  checkSizes(processed);
  requireCapability(submission, iamCapabilityOf(processed));
  const lookups = new Lookups(context.call);
  const input = {
    template: toBind(submission, processed),
    stackName: stack.name,
    stackPath: stack.name,
    stackId: stack.id,
    constructPaths: {},
    environment: context.environment,
    suppliedParameters: valuesOf(submission),
    previousParameters: {},
    outside: lookups.outside,
  };
  try {
    const bound = await lookups.answering(() => bindTemplate(input));
    await checkTypes(bound);
    const order = await lookups.answering(() => orderOf(bound, lookups.outside));
    return { ...submission, processed, bound, lookups, order };
  } catch (error) {
    throw error instanceof CrowflyError ? invalid(`Template format error: ${error.message}`) : error;
  }
}

/** For a request that changes a stack with no change set between. */
export async function defineDirectly(context: Context, stack: Stack, submission: Submission): Promise<Definition> {
  if (hasTransforms(submission)) requireCapability(submission, 'CAPABILITY_AUTO_EXPAND');
  const processed = await transform(context, submission).catch((error: Error) => {
    throw invalid(error.message);
  });
  return define(context, stack, submission, processed);
}
