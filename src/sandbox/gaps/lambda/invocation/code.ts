import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { entryOf } from '../../../../core/collections.ts';
import { messageOf } from '../../../../core/errors.ts';
import { unpack } from '../../../../local/unpack.ts';
import type { Host } from '../../gap.ts';
import { invalid } from '../targets.ts';

/** Functions' code and layers, each unpacked on first use. */
export class CodeFolders {
  readonly #host: Host;
  readonly #folders = new Map<string, Promise<string>>();
  readonly #made: string[] = [];

  constructor(host: Host) {
    this.#host = host;
  }

  /** The folder that holds these archives, each named as `Host.archive` takes it. */
  holding(archives: readonly string[]): Promise<string> {
    return entryOf(this.#folders, archives.join(), () => this.#unpack(archives));
  }

  async remove(): Promise<void> {
    await Promise.allSettled(this.#folders.values());
    await Promise.all(this.#made.map((folder) => rm(folder, { recursive: true, force: true, maxRetries: 3 })));
  }

  async #unpack(archives: readonly string[]): Promise<string> {
    this.#host.signal.throwIfAborted();
    const parent = await mkdtemp(join(tmpdir(), 'crowfly-code-'));
    this.#made.push(parent);
    // Without it, a package.json further up would decide whether .js files are modules.
    await writeFile(join(parent, 'package.json'), '{}');
    const folder = join(parent, 'files');
    try {
      await unpack(await Promise.all(archives.map((name) => this.#host.archive(name))), folder);
    } catch (error) {
      this.#folders.delete(archives.join());
      throw invalid(`Could not unzip the function's code or layers: ${messageOf(error)}`);
    }
    return folder;
  }
}
