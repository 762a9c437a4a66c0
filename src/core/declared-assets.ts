// Assets as an assembly declares them.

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

export interface DeclaredImage {
  readonly id: string;
  readonly displayName: string;
  /** Where the paths in `source` start. */
  readonly directory: string;
  /** The manifest's build options, as they are. */
  readonly source: Readonly<Record<string, unknown>>;
  /** May hold the same placeholders as a file's. */
  readonly destinations: readonly { readonly repository: string; readonly tag: string; readonly region?: string }[];
}

export interface DeclaredAssets {
  /** Without the stack's own template, which only CloudFormation needs. */
  readonly fileAssets: readonly FileAsset[];
  readonly imageAssets: readonly DeclaredImage[];
}
