import type { Step } from './events.ts';

export interface GraphNode {
  /** Unique in the graph. */
  readonly id: string;
  readonly stack: string;
  readonly path: string;
  /** A resource type, `Asset`, `Image`, or `Stack` for a stack as a whole. */
  readonly type: string;
  /** With `none` there is nothing to do, but order is still kept through it. */
  readonly action: Extract<Step['action'], 'publish' | 'create' | 'update' | 'replace' | 'finish'> | 'none';
}

/** `to` starts once `from` has got as far as `until`. */
export interface GraphEdge {
  readonly from: string;
  readonly to: string;
  readonly until: 'accepted' | 'ready';
  /** All that `from` depends on must be ready too. */
  readonly transitive: boolean;
}

/** What waits for what in a deploy. */
export interface RunGraph {
  /** Dependencies first. */
  readonly stacks: readonly string[];
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
}
