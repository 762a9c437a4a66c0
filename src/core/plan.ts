// A plan as data. Everything shown to a user is drawn from this, so the text and the JSON agree.
import type { JsonObject } from './json.ts';
import type { Value, ValueObject } from './value.ts';

export interface ValueChange {
  /** Dotted, such as `Environment.Variables.TABLE` or `Targets.0.Arn`. */
  readonly path: string;
  /** Absent when the value is being added. */
  readonly before?: Value;
  /** Absent when the value is being removed. */
  readonly after?: Value;
}

export interface Replacement {
  /** The paths of the changes that force it. */
  readonly because: readonly string[];
  /** The old one was accepted, and then failed. */
  readonly failed?: boolean;
  /** `recreate` asked for it. */
  readonly forced?: boolean;
  /** The paths of the resources that it lives on, and that are deleted before their own successors are made. */
  readonly attachedTo?: readonly string[];
  /** False when it depends on values that are not known yet. */
  readonly certain: boolean;
  /** An update is tried first: AWS, or a custom resource's handler, decides whether it makes a new resource. */
  readonly conditional?: boolean;
  readonly deleteFirst: boolean;
  readonly oldCopy: 'delete' | 'retain';
}

/** Data that an update deletes, although the resource stays. */
export interface DataDeletion {
  /** Such as `the replica in eu-west-1`. */
  readonly what: string;
  /** False when it depends on values that are not known yet. */
  readonly certain: boolean;
}

/**
 * - `retain`: stop managing it, and leave it in AWS.
 * - `record`: only crowfly's record changes, such as a deletion policy.
 * - `move`: it gets another logical id or stack, and nothing in AWS changes.
 * - `finish`: complete what an earlier run left half done or did not wait for.
 */
export type Action = 'create' | 'update' | 'replace' | 'delete' | 'retain' | 'record' | 'move' | 'finish';

export interface ResourceChange {
  readonly action: Action;
  readonly logicalId: string;
  /** The full construct path, such as `Shop/Api/Handler/Resource`. */
  readonly path: string;
  readonly type: string;
  /** Of the resource that exists now. */
  readonly id?: string;
  /** Deleting it loses data. */
  readonly stateful: boolean;
  /** What is deleted leaves a final snapshot. */
  readonly snapshot?: boolean;
  /** The id of a resource that is already in its place, which is adopted instead of making one. */
  readonly adopts?: string;
  /** Where it was until now. With an action other than `move`, it is changed as well. */
  readonly movedFrom?: { readonly stack: string; readonly logicalId: string; readonly path: string };
  /** It is what an earlier replacement or rollback left behind. */
  readonly leftover?: boolean;
  /** Empty for a create or a delete: see `after` and `before`. */
  readonly changes: readonly ValueChange[];
  readonly replacement?: Replacement;
  readonly deletesData?: readonly DataDeletion[];
  readonly before?: JsonObject;
  readonly after?: ValueObject;
}

export interface StackName {
  /** The stack's construct path, such as `Prod/Api`. */
  readonly stack: string;
  readonly stackName: string;
  readonly account: string;
  readonly region: string;
}

export interface StackPlan extends StackName {
  /** Unchanged resources are left out. */
  readonly resources: readonly ResourceChange[];
  readonly outputs: readonly ValueChange[];
  /** The stack's own `Parameters`, `Tags`, `Exports` and `TerminationProtection`. */
  readonly settings: readonly ValueChange[];
  /** The construct paths of resources that the template declares, and that are left alone since `orphan`. */
  readonly orphaned?: readonly string[];
}

/** A deployed stack that came with the app's stacks, and that the app does not have now. */
export interface AbsentStack extends StackName {
  /** Why it may belong to another deployment of the app. Without one, it has left. */
  readonly doubt?: 'other-context' | 'new-stacks';
  /** It is to be destroyed after the deploy, and is among the plan's `stacks`. */
  readonly pruned: boolean;
}

export interface Plan {
  readonly stacks: readonly StackPlan[];
  readonly absent?: readonly AbsentStack[];
}

export const changesStack = ({ resources, outputs, settings }: StackPlan) =>
  resources.length + outputs.length + settings.length > 0;

export const changesAnything = (plan: Plan) => plan.stacks.some(changesStack);
