// What the app says about code that is to run on this machine. `actions/local/` works it out, and `local/` runs it.
import type { DeclaredImage } from './declared-assets.ts';

export type Variables = Readonly<Record<string, string>>;

export type CodeFiles =
  | { readonly kind: 'directory'; readonly path: string }
  | { readonly kind: 'zip'; read(): Promise<Buffer> }
  | { readonly kind: 'inline'; readonly text: string };

export type ImageBuild = { readonly kind: 'build' } & Omit<DeclaredImage, 'destinations'>;

export type ContainerImage = ImageBuild | { readonly kind: 'registry'; readonly uri: string };

export type LocalAsset = Exclude<CodeFiles, { kind: 'inline' }> | ImageBuild;

export interface ZipPackage {
  readonly kind: 'zip';
  readonly runtime: string;
  readonly handler: string;
  readonly code: CodeFiles;
  readonly layers: readonly CodeFiles[];
}

export interface ImagePackage {
  readonly kind: 'image';
  readonly image: ContainerImage;
  readonly entryPoint?: readonly string[];
  readonly command?: readonly string[];
  readonly workingDirectory?: string;
}

/** A Lambda function of the app, with every value resolved. */
export interface AppFunction {
  readonly path: string;
  /** The deployed name if there is one, else the template's, else the logical id. */
  readonly name: string;
  readonly arn: string;
  readonly package: ZipPackage | ImagePackage;
  readonly architecture: string;
  /** In milliseconds. */
  readonly timeout: number;
  /** In MB. */
  readonly memory: number;
  /** Its own variables and the AWS ones. They hold secrets: keep them out of arguments, files and output. */
  readonly env: Variables;
  /** The values in `env` that hold one. */
  readonly secrets: readonly string[];
}
