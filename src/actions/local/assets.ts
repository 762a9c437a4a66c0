import { readFile } from 'node:fs/promises';
import type { Asset } from '../../assets/destinations.ts';
import { produceFile } from '../../assets/package.ts';
import type { LocalAsset } from '../../core/local-code.ts';
import type { Command } from '../command.ts';

export function localAsset(asset: Asset, command: Command): LocalAsset {
  if (asset.kind === 'image') {
    const { id, displayName, directory, source } = asset;
    return { kind: 'build', id, displayName, directory, source };
  }
  const { source } = asset;
  if (source.packaging === 'zip') return { kind: 'directory', path: source.path };
  const file = async () => (source.packaging === 'executable' ? produceFile(source, command) : source.path);
  return { kind: 'zip', read: async () => readFile(await file()) };
}
