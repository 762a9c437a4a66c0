import { resolve } from 'node:path';
import { loadSettings, type Settings } from '../app/settings.ts';
import type { Access } from '../aws/access.ts';
import type { ClientSource } from '../aws/connection.ts';
import { systemClock } from '../core/clock.ts';
import { entryOf } from '../core/collections.ts';
import { Cancelled, CrowflyError } from '../core/errors.ts';
import type { EventBody } from '../core/events.ts';
import type { DeletionOptions, Limits } from '../core/limits.ts';
import { Stopwatch } from '../core/stopwatch.ts';
import type { Session } from '../engine/session.ts';
import type { StateStore } from '../state/store.ts';
import { Accounts } from './accounts.ts';
import type { CommonOptions } from './options.ts';

export interface Command extends Session {
  readonly cwd: string;
  readonly settings: Settings;
  /** Undefined when nothing says how to reach the account. */
  accessTo(account: string): Promise<Access | undefined>;
}

/** Where the engine's property test plugs its world in. No part of the library's interface. */
type Simulation = ClientSource & Pick<Session, 'extraTypes'>;

function statePlace(options: CommonOptions, env: NodeJS.ProcessEnv, settings: Settings) {
  const bucket = options.stateBucket || env.CROWFLY_STATE_BUCKET || settings.stateBucket;
  const prefix = options.statePrefix ?? settings.statePrefix;
  if (bucket === undefined || /^[\w.-]{3,255}$/.test(bucket)) return { bucket, prefix };
  throw new CrowflyError({
    code: 'bad-state-bucket',
    summary: `the state bucket "${bucket}" is not the name of a bucket`,
    next: 'give the name alone, without s3://, and any folder as --state-prefix.',
  });
}

async function userTypes({ providers, providerModule = [] }: CommonOptions, settings: Settings, cwd: string) {
  const modules = [...(settings.providerModules ?? []), ...[providerModule].flat()];
  if (providers === undefined && modules.length === 0) return undefined;
  return (await import('./user-providers.ts')).loadUserTypes(providers ?? [], modules, cwd);
}

/** Gives `work` what every action needs, and closes the connections after it. */
export async function runCommand<T>(
  options: CommonOptions & Limits & DeletionOptions & Simulation,
  work: (command: Command) => Promise<T>,
): Promise<T> {
  const { env = process.env, clock = systemClock, host, signal } = options;
  const cwd = resolve(options.cwd ?? '.');
  const settings = await loadSettings({ cwd, env });
  const profile = options.credentials ? undefined : (options.profile ?? settings.profile);
  const place = statePlace(options, env, settings);
  const extraTypes = options.extraTypes ?? (await userTypes(options, settings, cwd));
  const stopwatch = new Stopwatch(clock);
  const accounts = await Accounts.open(
    { ...options, profile, stopwatch, accounts: { ...settings.accounts, ...options.accounts } },
    env,
    clock,
  );
  const access = accounts.main;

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

  // A fault in the host must not leave a stack half deployed, so it is thrown once the work is done.
  const hostFaults: unknown[] = [];
  function emit(event: EventBody): void {
    try {
      host?.tell?.({ ...event, time: clock.now() });
    } catch (error) {
      hostFaults.push(error);
    }
  }

  const stop = new AbortController();
  const cancel = () => stop.abort(new Cancelled('the run was interrupted'));
  if (signal?.aborted) cancel();
  signal?.addEventListener('abort', cancel);
  try {
    const result = await work({
      cwd,
      settings,
      access,
      clock,
      stopwatch,
      recorders: [],
      env: profile ? { ...env, AWS_PROFILE: profile } : env,
      signal: stop.signal,
      limits: options,
      deletion: options,
      extraTypes,
      emit,
      accessTo: (account) => accounts.accessTo(account),
      stateStore: (as = access) => entryOf(stores, as, () => openStore(as)),
    });
    if (hostFaults.length > 0) throw hostFaults[0];
    return result;
  } finally {
    signal?.removeEventListener('abort', cancel);
    // Ends any warm-up that is still going.
    cancel();
    accounts.close();
  }
}
