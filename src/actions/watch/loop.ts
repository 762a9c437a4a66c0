import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { MINUTE } from '../../core/clock.ts';
import type { RoundCause } from '../../core/events.ts';
import type { KeptLeases } from '../../state/kept-leases.ts';
import type { Command } from '../command.ts';
import type { WatchOptions } from '../options.ts';
import { Echoes } from './echoes.ts';
import { Edits } from './edits.ts';
import type { LogTail } from './logs.ts';
import { Rounds } from './rounds.ts';
import { scopeOf, settingsFiles } from './scope.ts';
import { afterAssetEdits, deploysAlike, type Synthesis } from './shortcut.ts';

const DEFAULT_HOLD = 2 * MINUTE;

/** A run of the app in the background, to confirm a round that did without it. */
interface Check {
  readonly synthesis: Promise<Synthesis>;
  done: boolean;
  /** Files have changed since it began. */
  outdated: boolean;
}

/** Decides what happens next: a round, a check, or nothing. */
export class WatchLoop {
  readonly #edits: Edits;
  readonly #echoes: Echoes;
  readonly #rounds: Rounds;
  /** Where the assets of rounds that did without the app are staged. */
  readonly #copies: string;
  /** What was last deployed, unless the app has failed since. */
  #last: Synthesis | undefined;
  #unconfirmed = false;
  /** False once the app has contradicted a shortcut. */
  #trustsShortcuts = true;
  #check: Check | undefined;
  #wake = new AbortController();

  constructor(
    private readonly command: Command & { readonly leases: KeptLeases },
    private readonly options: WatchOptions,
    scratch: string,
    logs: LogTail | undefined,
  ) {
    this.#copies = join(scratch, 'assets');
    this.#edits = new Edits(
      command.emit,
      (file) => this.#echoes.notice(file),
      () => this.#wake.abort(),
    );
    this.#echoes = new Echoes(command.emit);
    this.#rounds = new Rounds(command, options, {
      echoes: this.#echoes,
      logs,
      scratch,
      onSettings: (settings) => this.#edits.follow(scopeOf(command.cwd, settings, options)),
    });
  }

  /** Until the command's signal is aborted. */
  async run(): Promise<void> {
    const { signal } = this.command;
    const wake = () => this.#wake.abort();
    signal.addEventListener('abort', wake);
    try {
      await this.#runApp('start', []);
      for (let busy = true; !signal.aborted;) {
        this.#wake = new AbortController();
        if (await this.#step()) busy = true;
        else if (busy && !this.#check && !this.#edits.any) {
          busy = false;
          this.command.emit({ event: 'watching' });
        } else await this.#rest();
      }
    } finally {
      signal.removeEventListener('abort', wake);
      await this.#edits.close();
      await this.#check?.synthesis.catch(() => {});
    }
  }

  /** False if there is nothing to do. */
  async #step(): Promise<boolean> {
    const files = this.#takeEdits();
    if (files.length > 0) await this.#deployEdits(files);
    else if (this.#edits.any) return false;
    else if (this.#check?.done) await this.#conclude(this.#check);
    else if (this.#unconfirmed && !this.#check) this.#check = this.#beginCheck();
    else return false;
    return true;
  }

  #takeEdits(): string[] {
    return this.#echoes.editsAmong(this.#edits.take());
  }

  async #rest(): Promise<void> {
    const { clock, leases, signal } = this.command;
    if (signal.aborted) return;
    const idle = await clock.sleep(this.options.holdLock ?? DEFAULT_HOLD, this.#wake.signal).then(
      () => true,
      () => false,
    );
    if (!idle) return;
    await leases.release();
    await clock.sleep(Infinity, this.#wake.signal).catch(() => {});
  }

  async #deployEdits(files: readonly string[]): Promise<void> {
    if (this.#check) this.#check.outdated = true;
    const settingsChanged = settingsFiles(this.command.cwd).some((file) => files.includes(file));
    const last = this.#trustsShortcuts && !settingsChanged ? this.#last : undefined;
    const next = last && afterAssetEdits(last, files, this.#copies);
    if (!next) return this.#runApp('edit', files);
    this.#unconfirmed = true;
    // Word of a change can arrive after the round that took it in. After a failure, a save means "try again".
    if (next === last && this.#rounds.lastSucceeded) return;
    await this.#play('asset-edit', files, () => Promise.resolve(next));
  }

  #runApp(cause: RoundCause, files: readonly string[]): Promise<void> {
    return this.#play(cause, files, async () => {
      // An app that is killed can leave half an asset in the output directory, where the next run would trust it.
      await this.#check?.synthesis.catch(() => {});
      this.#check = undefined;
      this.#unconfirmed = false;
      return this.#rounds.synthesize();
    });
  }

  async #play(cause: RoundCause, files: readonly string[], synthesize: () => Promise<Synthesis>): Promise<void> {
    const { clock, leases, signal } = this.command;
    const startedAt = clock.now();
    this.#last = undefined;
    await this.#rounds.play(cause, files, async () => (this.#last = await synthesize()));
    // A round that wrote nothing to a stack has not proven that the state it remembered was still the stored one.
    const last = this.#last as Synthesis | undefined;
    if (last && !signal.aborted && !(await leases.heldSince(startedAt)))
      await this.#rounds.play('lock-lost', [], () => Promise.resolve(last));
  }

  #beginCheck(): Check {
    const { emit } = this.command;
    const synthesis = this.#rounds.synthesize((event) => event.event !== 'phase' && emit(event));
    const check = { synthesis, done: false, outdated: false };
    const finish = () => {
      check.done = true;
      this.#wake.abort();
    };
    synthesis.then(finish, finish);
    return check;
  }

  async #conclude({ synthesis, outdated }: Check): Promise<void> {
    this.#check = undefined;
    if (outdated) return;
    this.#unconfirmed = false;
    const real = await synthesis.catch(() => undefined);
    if (real && this.#last && deploysAlike(real.assembly, this.#last.assembly)) {
      this.#last = real;
      // The app has staged its own by now. Kept, a copy for each save would fill the disk.
      return rm(this.#copies, { recursive: true, force: true }).catch(() => {});
    }
    if (real) this.#trustsShortcuts = false;
    await this.#play('correction', [], () => synthesis);
  }
}
