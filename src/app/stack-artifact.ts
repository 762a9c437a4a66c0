export interface FileAsset {
  /** The content hash that CDK gave it. */
  readonly id: string;
  readonly displayName: string;
  readonly source:
    | { readonly packaging: 'file' | 'zip'; readonly path: string }
    /** A command, run in `directory`, that prints the path of the file to upload. */
    | { readonly packaging: 'executable'; readonly command: readonly string[]; readonly directory: string };
  /** May hold `${AWS::AccountId}`, `${AWS::Region}` and `${AWS::Partition}`. */
  readonly destinations: readonly { readonly bucket: string; readonly key: string; readonly region?: string }[];
}

export interface Annotation {
  readonly level: 'error' | 'warning' | 'info';
  readonly path: string;
  readonly message: string;
}

/** One stack of a cloud assembly. File paths are absolute. */
export interface StackArtifact {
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
  readonly constructPaths: Readonly<Record<string, string>>;
  readonly annotations: readonly Annotation[];
  /** Without the stack's own template, which only CloudFormation needs. */
  readonly fileAssets: readonly FileAsset[];
  /** Display names of its Docker image assets. */
  readonly imageAssets: readonly string[];
}
