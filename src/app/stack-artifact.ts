import type { DeclaredAssets } from '../core/declared-assets.ts';

export interface Annotation {
  readonly level: 'error' | 'warning' | 'info';
  readonly path: string;
  readonly message: string;
}

/** One stack of a cloud assembly. File paths are absolute. */
export interface StackArtifact extends DeclaredAssets {
  readonly artifactId: string;
  /** The hierarchical id that patterns match, such as `Prod/Api`. */
  readonly path: string;
  readonly stackName: string;
  /** False inside a Stage. */
  readonly topLevel: boolean;
  /** Absent for an environment-agnostic stack. */
  readonly account?: string;
  readonly region?: string;
  /** The `path` of each stack that must be deployed first. */
  readonly dependencies: readonly string[];
  readonly parameters: Readonly<Record<string, string>>;
  readonly tags: Readonly<Record<string, string>>;
  readonly terminationProtection: boolean;
  /** The parsed template. */
  readonly template: unknown;
  readonly templateFile: string;
  readonly constructPaths: Readonly<Record<string, string>>;
  /** The `constructPaths` of each stack nested in it, at any depth, by that stack's own construct path. */
  readonly nestedStacks: Readonly<Record<string, Readonly<Record<string, string>>>>;
  readonly annotations: readonly Annotation[];
  /** The validation rules that its constructs acknowledge. */
  readonly acknowledgements: readonly { readonly path: string; readonly rules: readonly string[] }[];
}

/** Enough of a stack to select it. */
export type StackOutline = Pick<StackArtifact, 'path' | 'stackName' | 'topLevel' | 'dependencies'> &
  Partial<Pick<StackArtifact, 'constructPaths' | 'nestedStacks'>>;
