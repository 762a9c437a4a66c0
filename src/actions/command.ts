import { resolve } from 'node:path';
import { loadSettings, type Settings } from '../app/settings.ts';
import { Access } from '../aws/access.ts';
import { systemClock } from '../core/clock.ts';
import { entryOf } from '../core/collections.ts';
import { Cancelled } from '../core/errors.ts';
import type { Limits } from '../core/limits.ts';
import type { Session } from '../engine/session.ts';
import type { StateStore } from '../state/store.ts';
import type { CommonOptions } from './options.ts';

export interface Command extends Session {
  readonly cwd: string;
  readonly settings: Settings;
}

/** Gives `work` what every action needs, and closes the connections after it. */
export async function runCommand<T>(
  options: CommonOptions & Limits,
  work: (command: Command) => Promise<T>,
): Promise<T> {
  const { env = process.env, clock = systemClock, host, signal } = options;
  const cwd = resolve(options.cwd ?? '.');
  const settings = await loadSettings({ cwd, env });
  const profile = options.credentials ? undefined : (options.profile ?? settings.profile);
  const access = await Access.open({ ...options, profile }, env, clock);

  const place = {
    bucket: options.stateBucket || env.CROWFLY_STATE_BUCKET || settings.stateBucket,
    prefix: options.statePrefix ?? settings.statePrefix,
  };
  const stores = new Map<Access, Promise<StateStore>>();
  async function openStore(as: Access): Promise<StateStore> {
    const [account, own, { StateStore }] = await Promise.all([
      as.account(),
      access.account(),
      import('../state/store.ts'),
    ]);
    // A bucket that the user names belongs to their own account.
    return new StateStore(as, account, account === own ? place : { prefix: place.prefix });
  }

  const stop = new AbortController();
  const cancel = () => stop.abort(new Cancelled('the run was interrupted'));
  if (signal?.aborted) cancel();
  signal?.addEventListener('abort', cancel);
  try {
    return await work({
      cwd,
      settings,
      access,
      clock,
      env: profile ? { ...env, AWS_PROFILE: profile } : env,
      signal: stop.signal,
      limits: options,
      emit: (event) => host?.tell?.({ ...event, time: clock.now() }),
      stateStore: (as = access) => entryOf(stores, as, () => openStore(as)),
    });
  } finally {
    signal?.removeEventListener('abort', cancel);
    // Ends any warm-up that is still going.
    cancel();
    access.close();
  }
}
