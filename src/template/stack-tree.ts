// Flattens a stack and those nested in it into one template.
import { extended, unique } from '../core/collections.ts';
import { collecting, type Problem } from '../core/errors.ts';
import { reachable } from '../core/graph.ts';
import type { Json } from '../core/json.ts';
import type { ValueObject } from '../core/value.ts';
import type { BoundOutput, BoundResource, BoundTemplate } from './bound-template.ts';
import { quoted, throwRootCauses } from './faults.ts';
import type { Scope } from './scope.ts';
import { StackNode, type TreeInput } from './stack-node.ts';

export interface TreeResource extends BoundResource {
  /** As in `Declaration`. */
  readonly stackId?: string;
  readonly retainedWith?: string;
  /** The tags of the nested stacks around it. */
  inheritedTags(scope: Scope): ValueObject;
}

export interface NestedStack {
  readonly path: string;
  /** Properties of its resource that are not carried out. */
  readonly withoutEffect: readonly string[];
  readonly stackName: string;
  /** As it is written. */
  readonly template: unknown;
  /** The `parameters` and `tags` that its resource gives it. */
  given(scope: Scope): ValueObject;
}

/** Its `dependsOn` lists may name nested stacks. Of a nested stack's outputs it has those that are exported. */
export interface BoundTree extends Pick<BoundTemplate, 'parameters' | 'outputs'> {
  readonly resources: ReadonlyMap<string, TreeResource>;
  /** The names of its outputs, by those of their exports. */
  readonly exports: ReadonlyMap<string, string>;
  readonly nestedStacks: ReadonlyMap<string, NestedStack>;
  /** Throws the faults in what crosses between the templates, whether or not a resource uses it. */
  check(scope: Scope): void;
}

/** Whether the tree has this resource or nested stack. */
export const declares = ({ resources, nestedStacks }: BoundTree, logicalId: string) =>
  resources.has(logicalId) || nestedStacks.has(logicalId);

/** What a nested stack's resource hands down to everything in it. */
type Inheritance = Pick<TreeResource, 'dependsOn' | 'stackId' | 'retainedWith' | 'inheritedTags'>;

class Flattening {
  readonly resources = new Map<string, TreeResource>();
  readonly outputs = new Map<string, BoundOutput>();
  readonly exports = new Map<string, string>();
  readonly nestedStacks = new Map<string, NestedStack>();
  readonly checks: { at: string; run: (scope: Scope) => unknown }[] = [];
  readonly problems: Problem[] = [];
  /** What each nested stack without resources depends on. */
  readonly #hollow = new Map<string, readonly string[]>();

  add(node: StackNode, inheritance: Inheritance): void {
    for (const resource of node.bound.resources.values()) {
      const logicalId = node.prefix + resource.logicalId;
      const dependsOn = unique([...resource.dependsOn.map((id) => node.prefix + id), ...inheritance.dependsOn]);
      if (resource.stack) {
        collecting(this.problems, resource.path, () => this.#addChild(node, resource, { ...inheritance, dependsOn }));
        continue;
      }
      const inTree = {
        logicalId,
        dependsOn,
        properties: (scope: Scope) => resource.properties(node.scope(scope)),
        evaluate: (expression: Json, scope: Scope) => resource.evaluate(expression, node.scope(scope)),
        updatePolicy: (scope: Scope) => resource.updatePolicy(node.scope(scope)),
      };
      this.resources.set(logicalId, extended(extended(resource, inheritance), inTree));
    }
    for (const [name, { exportName }] of node.bound.outputs) this.#addOutput(node, name, exportName);
  }

  /** Order is kept through a nested stack that has nothing to wait for. */
  bridgeHollowStacks(): void {
    for (const [logicalId, resource] of this.#hollow.size > 0 ? this.resources : []) {
      const dependsOn = [...reachable(resource.dependsOn, (id) => this.#hollow.get(id) ?? [])];
      this.resources.set(logicalId, { ...resource, dependsOn });
    }
  }

  #addChild(parent: StackNode, resource: BoundResource, around: Inheritance): void {
    const { stack: declared, deletionPolicy } = resource;
    if (!declared) return;
    const logicalId = parent.prefix + resource.logicalId;
    const child = parent.child(resource, declared);
    const { stackPath: path, stackId, stackName, template } = child.input;
    const ownTags = (scope: Scope) => declared.tags(parent.scope(scope));
    const passed = (scope: Scope) =>
      Object.fromEntries(
        declared.parameterNames.map((name) => [name, declared.parameter(name, parent.scope(scope)) ?? '']),
      );
    const given = (scope: Scope) => ({ parameters: passed(scope), tags: ownTags(scope) });
    this.nestedStacks.set(logicalId, { path, withoutEffect: declared.withoutEffect, stackName, template, given });
    this.checks.push(
      { at: path, run: ownTags },
      { at: path, run: (scope) => child.bound.checkParameters(child.scope(scope)) },
    );
    const before = this.resources.size;
    this.add(child, {
      dependsOn: around.dependsOn,
      stackId,
      retainedWith: deletionPolicy === 'Delete' ? around.retainedWith : logicalId,
      inheritedTags: (scope) => ({ ...around.inheritedTags(scope), ...ownTags(scope) }),
    });
    if (this.resources.size === before) this.#hollow.set(logicalId, around.dependsOn);
  }

  #addOutput(node: StackNode, name: string, exportName: string | undefined): void {
    const at = `${node.input.stackPath}/${name}`;
    const value = (scope: Scope) => node.output(name, scope);
    if (node.prefix !== '' && exportName === undefined) return void this.checks.push({ at, run: value });
    if (exportName !== undefined && this.exports.has(exportName)) {
      const summary = `two outputs export ${quoted(exportName)}`;
      this.problems.push({ code: 'bad-export', summary, at, next: 'Rename one of the exports.' });
    }
    if (exportName !== undefined) this.exports.set(exportName, node.prefix + name);
    this.outputs.set(node.prefix + name, { exportName, value });
  }
}

/** One fault can reach several templates, each of which adds its own detail. */
const distinct = (problems: readonly Problem[]) =>
  problems.filter(
    ({ at, summary }, i) => problems.findIndex((other) => other.at === at && other.summary === summary) === i,
  );

export function bindTree(input: TreeInput): BoundTree {
  const root = new StackNode(input);
  const flattening = new Flattening();
  flattening.add(root, { dependsOn: [], inheritedTags: () => ({}) });
  throwRootCauses(distinct(flattening.problems));
  flattening.bridgeHollowStacks();
  const { resources, outputs, exports, nestedStacks, checks } = flattening;
  return {
    parameters: root.bound.parameters,
    resources,
    outputs,
    exports,
    nestedStacks,
    check(scope) {
      const problems: Problem[] = [];
      for (const { at, run } of checks) collecting(problems, at, () => run(scope));
      throwRootCauses(distinct(problems));
    },
  };
}
