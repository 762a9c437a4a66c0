import { EventEmitter, once } from 'node:events';
import { loadSettings } from '../../app/settings.ts';
import { problemsOf } from '../../core/errors.ts';
import type { Command } from '../command.ts';
import { Echoes } from '../watch/echoes.ts';
import { Edits } from '../watch/edits.ts';
import { scopeOf } from '../watch/scope.ts';
import { LocalApp } from './app.ts';
import type { LocalOptions } from './types.ts';

/** Runs the app again after every edit and hands it to `use`, until the signal. A failure of either is only reported. */
export async function reloadOnEdits(command: Command, options: LocalOptions, use: (app: LocalApp) => Promise<void>) {
  const { cwd, emit, signal, clock } = command;
  const changes = new EventEmitter();
  const echoes = new Echoes(emit);
  const edits = new Edits(
    emit,
    (file) => echoes.notice(file),
    () => changes.emit('rest'),
  );

  async function reload(round: number) {
    const [began, run] = [clock.now(), echoes.begin()];
    try {
      const settings = await loadSettings(command);
      await edits.follow(scopeOf(cwd, settings, options));
      await use(await LocalApp.synthesize({ ...command, settings }, options));
    } catch (error) {
      if (signal.aborted) return;
      emit({ event: 'round-ended', round, elapsed: clock.now() - began, problems: problemsOf(error) });
      emit({ event: 'notice', level: 'warning', message: 'The last version that worked is still running.' });
    } finally {
      run.to = Date.now();
    }
    emit({ event: 'watching' });
  }

  try {
    await edits.follow(scopeOf(cwd, command.settings, options));
    emit({ event: 'watching' });
    for (let round = 1; !signal.aborted;) {
      if (echoes.editsAmong(edits.take()).length > 0) await reload(++round);
      else await once(changes, 'rest', { signal }).catch(() => {});
    }
  } finally {
    await edits.close();
  }
}
