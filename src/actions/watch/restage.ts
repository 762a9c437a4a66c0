// Hashes and copies an asset with the app's own aws-cdk-lib and the options that the app gave it.
import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import type { CopiedAsset } from './observation.ts';

interface CdkFileSystem {
  fingerprint(source: string, options: unknown): string;
  copyDirectory(source: string, target: string, options: unknown): void;
}

/** The asset as it is now, staged in `directory`. Undefined if it changed meanwhile. */
export function restage(asset: CopiedAsset, directory: string): CopiedAsset | undefined {
  const { source, options, library } = asset;
  const { FileSystem } = createRequire(import.meta.url)(join(library, 'fs')) as { FileSystem: CdkFileSystem };
  const hash = FileSystem.fingerprint(source, options);
  if (hash === asset.hash) return asset;
  const staged = join(directory, basename(asset.staged).replace(asset.hash, hash));
  if (!existsSync(staged)) {
    const draft = join(directory, 'draft');
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(directory, { recursive: true });
    if (statSync(source).isDirectory()) {
      mkdirSync(draft);
      FileSystem.copyDirectory(source, draft, options);
    } else {
      copyFileSync(source, draft);
    }
    // Other content under this hash would be taken for the right one by every later deploy.
    if (FileSystem.fingerprint(source, options) !== hash) return undefined;
    renameSync(draft, staged);
  }
  return { ...asset, hash, staged };
}
