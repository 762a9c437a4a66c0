import { unique } from '../core/collections.ts';
import { collecting, CrowflyError, type Problem, throwIfAny } from '../core/errors.ts';
import { dependenciesFirst } from '../core/graph.ts';
import { Unknown } from '../core/value.ts';
import type { BoundResource } from '../template/bound-template.ts';
import { addEdges } from './edges.ts';
import { type BoundStack, Evaluator, type Reader } from './evaluator.ts';
import { type Catalog, describeType, type StackInput } from './inputs.ts';
import type { PlannedOutput, PlannedResource, PlannedRun, PlannedStack, Read } from './planned.ts';
import { decide, plannedValue } from './resource.ts';

class Planner {
  readonly problems: Problem[] = [];
  readonly stacks: PlannedStack[] = [];
  readonly evaluator: Evaluator;
  readonly #resources = new Map<BoundStack, Map<string, PlannedResource>>();

  constructor(private readonly catalog: Catalog) {
    this.evaluator = new Evaluator(catalog);
  }

  add(input: StackInput): void {
    const stack = this.evaluator.bind(input, this.#reader([]));
    const resources = new Map<string, PlannedResource>();
    this.#resources.set(stack, resources);
    for (const resource of this.#inOrder(stack)) {
      const planned = collecting(this.problems, resource.path, () => this.#planResource(stack, resource, resources));
      if (planned) resources.set(resource.logicalId, planned);
    }
    const outputs = this.#planOutputs(stack);
    const readFrom = new Set(
      [...resources.values(), ...outputs.values()].flatMap(({ reads }) => reads.map(({ target }) => target.stack)),
    );
    const upstream = this.stacks.filter(
      (other) => readFrom.has(other.stack) || input.dependencies.includes(other.stack.name.stack),
    );
    this.stacks.push({ stack, resources, outputs, upstream });
  }

  /** A resource that could not be planned reads as unknown, so that its fault is reported once. */
  #reader(reads: Read[]): Reader {
    return (stack, logicalId, attribute) => {
      const target = this.#resources.get(stack)?.get(logicalId);
      if (!target) return new Unknown(logicalId);
      reads.push({ target, attribute });
      return plannedValue(target, attribute);
    };
  }

  /** Evaluates each resource with nothing known, just to see what it reads. */
  #inOrder(stack: BoundStack): BoundResource[] {
    const { resources } = stack.bound;
    const { order, cycle } = dependenciesFirst(resources.values(), (resource) => {
      const needs = [...resource.dependsOn];
      const noting: Reader = (owner, logicalId) => {
        if (owner === stack) needs.push(logicalId);
        return new Unknown(logicalId);
      };
      collecting([], resource.path, () => this.evaluator.evaluate(stack, resource, noting));
      return needs.flatMap((logicalId) => resources.get(logicalId) ?? []);
    });
    if (!cycle) return order;
    throw new CrowflyError({
      code: 'dependency-cycle',
      summary: `circular dependency: ${cycle.map(({ logicalId }) => logicalId).join(' -> ')}`,
      at: cycle[0]?.path,
      detail: cycle.map(({ path }) => path).join('\nneeds '),
      next: 'remove one of these references or dependencies.',
    });
  }

  #planResource(
    stack: BoundStack,
    resource: BoundResource,
    siblings: ReadonlyMap<string, PlannedResource>,
  ): PlannedResource {
    const { logicalId, type, path, deletionPolicy, replacePolicy } = resource;
    const reads: Read[] = [];
    const wanted = this.evaluator.properties(stack, resource, this.#reader(reads));
    const dependsOn = resource.dependsOn.flatMap((other) => siblings.get(other) ?? []);
    const needed = [...dependsOn, ...reads.map(({ target }) => target)].filter((target) => target.stack === stack);
    const dependencies = unique(needed.map((target) => target.resource.logicalId)).sort();
    const declaration = { logicalId, type, path, dependencies, deletionPolicy, replacePolicy };
    const subject = {
      ...describeType(this.catalog, type),
      declaration,
      wanted,
      record: stack.state.resources.get(logicalId),
    };
    return { ...subject, ...decide(subject), stack, resource, reads, dependsOn, edges: [], afterStacks: [] };
  }

  #planOutputs(stack: BoundStack): Map<string, PlannedOutput> {
    const outputs = new Map<string, PlannedOutput>();
    for (const [name, { exportName }] of stack.bound.outputs) {
      const reads: Read[] = [];
      const evaluate = () => this.evaluator.output(stack, name, this.#reader(reads));
      const value = collecting(this.problems, `${stack.name.stack}/${name}`, evaluate);
      if (value !== undefined) outputs.set(name, { value, exportName, reads });
    }
    return outputs;
  }
}

/** Plans stacks that are given dependencies first. Throws every fault that it finds, together. */
export function planRun(inputs: readonly StackInput[], catalog: Catalog): PlannedRun {
  const planner = new Planner(catalog);
  for (const input of inputs) {
    const before = planner.stacks.length;
    collecting(planner.problems, input.name.stack, () => planner.add(input));
    // Later stacks would only complain of what this one failed to give them.
    if (planner.stacks.length === before) break;
  }
  throwIfAny(planner.problems);
  addEdges(planner.stacks);
  return { stacks: planner.stacks, evaluator: planner.evaluator };
}
