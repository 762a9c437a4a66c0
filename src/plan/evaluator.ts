import { extended } from '../core/collections.ts';
import { CrowflyError, throwIfAny } from '../core/errors.ts';
import { reachable } from '../core/graph.ts';
import { own } from '../core/json.ts';
import { didYouMean } from '../core/nearest.ts';
import { isNested } from '../core/nested-stacks.ts';
import { orphanOf } from '../core/orphans.ts';
import { valuesAt } from '../core/property-paths.ts';
import { holdsSealed, MASK, secretReferencesIn } from '../core/secret-text.ts';
import { stackAddress } from '../core/stack-state.ts';
import { isValueObject, Unknown, type Value, type ValueObject } from '../core/value.ts';
import { isCustomResource } from '../schema/resource-schema.ts';
import { checkProperties } from '../template/properties.ts';
import type { Outside, Scope, StackOutputAddress } from '../template/scope.ts';
import { withStackTags } from '../template/stack-tags.ts';
import { bindTree, type BoundTree, type NestedStack, type TreeResource } from '../template/stack-tree.ts';
import type { CdkStorage } from './cdk-storage.ts';
import { EXPORT_WRITER, parameterKey, writtenParameters } from './cross-region-exports.ts';
import { type EarlierHandler, parameterAfterHandlers } from './handler-parameters.ts';
import { type Catalog, describeType, NO_ROUTE_NEXT, type StackInput, type World } from './inputs.ts';

export interface BoundStack extends StackInput {
  readonly bound: BoundTree;
  /** Filled as its expressions are evaluated. */
  readonly imports: Set<string>;
  /** The address of each stack that it reads with `Fn::GetStackOutput`. */
  readonly readsOutputsOf: Set<string>;
  /** The logical ids of its SSM parameters, by name. */
  readonly ssmParameters: Map<string, string>;
  /** The custom resources that write SSM parameters in other regions, by `parameterKey`. */
  readonly exportWriters: Map<string, TreeResource>;
  /** Its other custom resources, each with what is known of its properties, as JSON. */
  readonly handlers: Map<TreeResource, string>;
}

/** Gives a resource's `Ref`, or an attribute: as planned while planning, as recorded while applying. */
export type Reader = (stack: BoundStack, logicalId: string, attribute?: string) => Value;

/** A stack as far as its imports need it, which is before it is bound. */
type Importer = StackInput & Pick<BoundStack, 'imports' | 'readsOutputsOf'>;

const SSM_PARAMETER = 'AWS::SSM::Parameter';

const sameEnvironment = (a: StackInput, b: StackInput) =>
  a.name.account === b.name.account && a.name.region === b.name.region;

const asText = (value: Value) =>
  value instanceof Unknown || typeof value === 'string' ? value : JSON.stringify(value);

/** Makes the whole of a text one of this stack's own secrets. */
function sealWhole(world: World, text: string): string | Unknown {
  const plain = world.unseal(text);
  return plain instanceof Unknown ? plain : world.seal(plain);
}

/** `value` with each literal at `path` made a secret. A path goes through every item of a list. */
function sealedAt(world: World, value: Value, path: readonly string[]): Value {
  const [name, ...deeper] = path;
  if (value instanceof Unknown) return new Unknown(MASK);
  if (Array.isArray(value)) return value.map((item: Value) => sealedAt(world, item, path));
  if (isValueObject(value)) {
    const member = name === undefined ? undefined : own(value, name);
    return member === undefined ? value : { ...value, [name as string]: sealedAt(world, member, deeper) };
  }
  if (typeof value !== 'string' || value === '' || secretReferencesIn(value)[0]?.text === value) return value;
  return sealWhole(world, value);
}

/** Evaluates the templates of one run, following references from a stack into those before it. */
export class Evaluator {
  readonly #stacks: BoundStack[] = [];

  constructor(
    private readonly catalog: Catalog,
    private readonly cdkStorage: CdkStorage,
  ) {}

  /** Stacks must be bound in dependency order. `readOwn` gives the stack's own resources, for its nested stacks. */
  bind(input: StackInput, read: Reader, readOwn: (logicalId: string, attribute?: string) => Value): BoundStack {
    const { name, state, world } = input;
    const ssmParameter = (selector: string) => this.#ssmParameter(input, selector, read);
    const outside = { ...world, ssmParameter };
    const importer = { ...input, imports: new Set<string>(), readsOutputsOf: new Set<string>() };
    const bound = bindTree({
      ...input,
      stackName: name.stackName,
      stackPath: name.stack,
      stackId: state.stackId,
      nestedStackIds: state.migration?.nestedStackIds,
      outside,
      upFront: {
        ...outside,
        ref: (logicalId) => asText(readOwn(logicalId)),
        attribute: readOwn,
        importValue: (exportName) => this.#importValue(importer, exportName, read),
        stackOutput: (address) => this.#stackOutput(importer, address, read),
      },
    });
    const stack = {
      ...importer,
      bound,
      ssmParameters: new Map<string, string>(),
      exportWriters: new Map<string, TreeResource>(),
      handlers: new Map<TreeResource, string>(),
    };
    this.#stacks.push(stack);
    for (const resource of bound.resources.values()) {
      const parameterName = resource.type === SSM_PARAMETER && this.#parameterName(stack, resource);
      if (parameterName) stack.ssmParameters.set(parameterName, resource.logicalId);
      if (!isCustomResource(resource.type)) continue;
      const literals = this.#literals(stack, resource) ?? {};
      if (resource.type !== EXPORT_WRITER) stack.handlers.set(resource, JSON.stringify(literals));
      else for (const key of writtenParameters(literals).keys()) stack.exportWriters.set(key, resource);
    }
    return stack;
  }

  /** Evaluates all that the resource depends on, for what that tells `read` and `readsStack`. */
  survey(stack: BoundStack, resource: TreeResource, read: Reader, readsStack: Scope['readsStack']): void {
    const scope = Object.assign(this.#scope(stack, read, resource), { readsStack });
    resource.inheritedTags(scope);
    resource.properties(scope);
  }

  checkNestedStacks(stack: BoundStack, read: Reader): void {
    stack.bound.check(this.#scope(stack, read));
  }

  givenTo(stack: BoundStack, nested: NestedStack, read: Reader): ValueObject {
    return nested.given(this.#scope(stack, read));
  }

  /** Evaluated, tagged, checked and coerced: what the provider is to be given, and what state is to keep. */
  properties(stack: BoundStack, resource: TreeResource, read: Reader): ValueObject {
    const scope = this.#scope(stack, read, resource);
    if (!stack.state.migration) return this.#properties(stack, resource, scope);
    return this.cdkStorage.propertiesOf(stack, resource, (redirect) =>
      this.#properties(stack, resource, extended(scope, { redirect })),
    );
  }

  #properties(stack: BoundStack, resource: TreeResource, scope: Scope): ValueObject {
    const { schema, provider } = describeType(this.catalog, resource.type);
    const tags = { ...stack.tags, ...resource.inheritedTags(scope) };
    const properties = checkProperties(schema, withStackTags(schema, resource.properties(scope), tags));
    const unrouted = (provider.viaCloudControl ?? []).filter((path) =>
      valuesAt(properties, path.split('.')).some((value) => !(value instanceof Unknown && path.includes('.'))),
    );
    const summary = (path: string) => `crowfly cannot set ${path} of ${resource.type} yet`;
    throwIfAny(unrouted.map((path) => ({ code: 'unsupported-property', summary: summary(path), next: NO_ROUTE_NEXT })));
    return (provider.sensitive ?? []).reduce(
      (all, path) => sealedAt(stack.world, all, path.split('.')) as ValueObject,
      properties,
    );
  }

  updatePolicy(stack: BoundStack, resource: TreeResource, read: Reader): ValueObject {
    return resource.updatePolicy(this.#scope(stack, read, resource));
  }

  output(stack: BoundStack, name: string, read: Reader): string | Unknown | undefined {
    return stack.bound.outputs.get(name)?.value(this.#scope(stack, read));
  }

  #scope(stack: BoundStack, read: Reader, self?: TreeResource): Scope {
    const reach: Omit<Scope, Exclude<keyof Outside, 'ssmParameter'>> = {
      ref: (logicalId) => asText(read(stack, logicalId)),
      attribute: (logicalId, name) => {
        this.#checkAttribute(stack, logicalId, name);
        return read(stack, logicalId, name);
      },
      ssmParameter: (selector) => this.#ssmParameter(stack, selector, read, self),
      importValue: (exportName) => this.#importValue(stack, exportName, read),
      stackOutput: (address) => this.#stackOutput(stack, address, read),
    };
    return extended(stack.world, reach);
  }

  #checkAttribute(stack: BoundStack, logicalId: string, name: string): void {
    const type = stack.bound.resources.get(logicalId)?.type ?? '';
    // A type that has no provider is reported where it is declared.
    const { attributes, otherAttributes } = this.catalog.providers.get(type) ?? {};
    const traits = own(attributes, name) ?? otherAttributes;
    if (traits === 'cloud-control') {
      const summary = `crowfly cannot read ${name} of ${type} yet`;
      throw new CrowflyError({ code: 'unsupported-attribute', summary, next: NO_ROUTE_NEXT });
    }
    if (!attributes || traits) return;
    const names = Object.keys(attributes);
    const next = `${didYouMean(name, names)}Use Ref${names.length > 0 ? `, or one of ${names.join(', ')}` : ''}.`;
    throw new CrowflyError({
      code: 'unknown-attribute',
      summary: `${logicalId} (${type}) has no attribute ${name}`,
      next,
      unknown: { type },
    });
  }

  #parameterName(stack: BoundStack, resource: TreeResource): string | undefined {
    // The template no longer says what an orphan holds, so its readers ask SSM.
    if (orphanOf(stack.state, resource.logicalId)) return undefined;
    const recorded = stack.state.resources.get(resource.logicalId)?.id;
    const properties = this.#literals(stack, resource);
    const name = properties && (properties.Name ?? recorded);
    return typeof name === 'string' ? name : undefined;
  }

  /** The properties, with all that refers to something else left unknown. */
  #literals(stack: BoundStack, resource: TreeResource): ValueObject | undefined {
    const blind = this.#scope(stack, (_, logicalId) => new Unknown(logicalId));
    try {
      return resource.properties({ ...blind, ssmParameter: (selector) => new Unknown(selector) });
    } catch (error) {
      // The planner reports it, with its place, when it comes to this resource.
      if (error instanceof CrowflyError) return undefined;
      throw error;
    }
  }

  /** The stacks whose values `consumer` can see before they are deployed: those before it, and itself. */
  #visibleFrom(consumer: StackInput): BoundStack[] {
    const position = this.#stacks.findIndex(({ state }) => state === consumer.state);
    return position < 0 ? this.#stacks : this.#stacks.slice(0, position + 1);
  }

  #ssmParameter(consumer: StackInput, selector: string, read: Reader, self?: TreeResource): string | Unknown {
    const key = parameterKey(consumer.name.region, selector);
    for (const producer of this.#visibleFrom(consumer)) {
      const writes = producer.name.account === consumer.name.account && producer.state !== consumer.state;
      const writer = writes ? producer.exportWriters.get(key) : undefined;
      const written = writer && writtenParameters(writer.properties(this.#scope(producer, read, writer))).get(key);
      if (written !== undefined) return this.#handOver(consumer, asText(written));
      const logicalId = sameEnvironment(producer, consumer) ? producer.ssmParameters.get(selector) : undefined;
      if (logicalId === undefined || producer.bound.resources.get(logicalId) === self) continue;
      return this.#handOver(consumer, asText(read(producer, logicalId, 'Value')));
    }
    return parameterAfterHandlers(consumer.world, selector, this.#handlersBefore(consumer, read));
  }

  /** The custom resources of the stacks that `consumer` depends on. */
  #handlersBefore(consumer: StackInput, read: Reader): EarlierHandler[] {
    const needed = ({ dependencies }: StackInput) =>
      this.#stacks.filter(({ name }) => dependencies.includes(name.stack));
    return [...reachable(needed(consumer), needed)].flatMap((producer) =>
      [...producer.handlers].map(([{ path, logicalId }, text]) => ({
        path,
        text,
        ref: () => read(producer, logicalId),
      })),
    );
  }

  #importValue(consumer: Importer, exportName: string, read: Reader): string | Unknown {
    consumer.imports.add(exportName);
    const producers = this.#visibleFrom(consumer).filter((stack) => sameEnvironment(stack, consumer));
    for (const producer of producers) {
      const name = producer.bound.exports.get(exportName);
      // Within one tree, only a nested stack can be done before another part imports from it.
      if (name === undefined || (producer.state === consumer.state && !isNested(name))) continue;
      const value = this.output(producer, name, read);
      if (value !== undefined) return this.#handOver(consumer, value);
    }
    // The stored value would be one that this run takes away.
    const former = producers.find(({ state }) =>
      Object.values(state.settings.outputs).some((output) => output.exportName === exportName),
    );
    if (!former) return this.#handOver(consumer, consumer.world.importValue(exportName));
    throw new CrowflyError({
      code: 'missing-export',
      summary: `${former.name.stack} no longer exports ${exportName}`,
      next: 'put the export back, or stop importing it.',
    });
  }

  #stackOutput(consumer: Importer, address: StackOutputAddress, read: Reader): string | Unknown {
    const { stackName, outputName, region = consumer.name.region, roleArn } = address;
    const account = roleArn?.split(':')[4] ?? consumer.name.account;
    consumer.readsOutputsOf.add(stackAddress({ account, region, stackName }));
    const producer = this.#visibleFrom(consumer).find(
      (stack) =>
        stack.state !== consumer.state &&
        stack.name.stackName === stackName &&
        stack.name.region === region &&
        stack.name.account === account,
    );
    const value = producer ? this.output(producer, outputName, read) : consumer.world.stackOutput(address);
    if (value !== undefined) return this.#handOver(consumer, value);
    const next = `add that output to ${stackName}, or stop reading it.`;
    throw new CrowflyError({ code: 'missing-output', summary: `stack ${stackName} has no output ${outputName}`, next });
  }

  /** A stack keeps its own copy of another's secret, since the other may drop it first. */
  #handOver(consumer: StackInput, value: string | Unknown): string | Unknown {
    return typeof value === 'string' && holdsSealed(value) ? sealWhole(consumer.world, value) : value;
  }
}
