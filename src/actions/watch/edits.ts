import { existsSync } from 'node:fs';
import { type FSWatcher, watch } from 'chokidar';
import { messageOf } from '../../core/errors.ts';
import type { Emit } from '../../core/events.ts';
import type { Scope } from './scope.ts';

/** A save can be several writes, and chokidar says nothing of those within 50 ms of the first. */
const QUIET_MS = 55;

/** Collects the files that have changed, until they are taken. */
export class Edits {
  /** Whether each existed before its first change. */
  readonly #changed = new Map<string, boolean>();
  #watching: { readonly key: string; readonly watcher: FSWatcher } | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly emit: Emit,
    private readonly onChange: (file: string) => void,
    /** Called when changes have come to rest. */
    private readonly onRest: () => void,
  ) {}

  get any(): boolean {
    return this.#changed.size > 0;
  }

  /** Resolves once every later change will be seen. */
  async follow(scope: Scope): Promise<void> {
    const previous = this.#watching;
    if (previous?.key === scope.key) return;
    const watcher = watch([...scope.roots], { ignoreInitial: true, ignored: scope.excludes });
    this.#watching = { key: scope.key, watcher };
    watcher.on('all', (kind, path) => {
      if (!kind.endsWith('Dir') && scope.covers(path)) this.#note(path, kind !== 'add');
    });
    watcher.on('error', (error) =>
      this.emit({ event: 'notice', level: 'warning', message: `Some files are not watched: ${messageOf(error)}` }),
    );
    await new Promise<void>((resolve) => watcher.once('ready', resolve));
    await previous?.watcher.close();
  }

  /** Nothing while changes are still coming. A file that came and went, such as an editor's draft, is left out. */
  take(): string[] {
    if (this.#timer) return [];
    const files = [...this.#changed].filter(([file, existed]) => existed || existsSync(file)).map(([file]) => file);
    this.#changed.clear();
    return files;
  }

  async close(): Promise<void> {
    await this.#watching?.watcher.close();
    clearTimeout(this.#timer);
  }

  #note(file: string, existed: boolean): void {
    if (!this.#changed.has(file)) this.#changed.set(file, existed);
    this.onChange(file);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.onRest();
    }, QUIET_MS);
  }
}
