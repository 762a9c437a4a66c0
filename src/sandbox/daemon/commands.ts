import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { systemClock } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import { command } from './control.ts';
import { chosenPort } from './port.ts';
import { currentRecord, makeFolder, projectFile, sandboxFolder } from './records.ts';
import { spawnDaemon, type SpawnedDaemon } from './spawn.ts';

export interface SandboxOptions {
  readonly env: NodeJS.ProcessEnv;
}

export interface StartOptions extends SandboxOptions {
  readonly onProgress?: (message: string) => void;
  /** Node's arguments for running the daemon. The default is the bundled daemon beside this code. */
  readonly daemonArguments?: readonly string[];
}

export interface StartedSandbox {
  readonly endpoint: string;
  readonly pid: number;
  readonly reused: boolean;
}

export interface SandboxStatus {
  readonly endpoint: string;
  readonly pid: number;
  /** In ISO 8601. */
  readonly startedAt: string;
}

const POLL_INTERVAL = 25;

async function liveDaemon(env: NodeJS.ProcessEnv) {
  const { record } = currentRecord(sandboxFolder(env));
  const state = record && (await command(record, 'status'));
  return record && state && state.phase !== 'ended' ? { record, state } : undefined;
}

/** The user's sandbox, if one is running. */
export async function sandboxStatus({ env }: SandboxOptions): Promise<SandboxStatus | undefined> {
  const daemon = await liveDaemon(env);
  if (daemon?.state.phase !== 'running') return undefined;
  return { endpoint: daemon.state.endpoint, pid: daemon.record.pid, startedAt: daemon.state.startedAt };
}

/** Stops the sandbox, discarding its contents, and says whether there was one. It is asked to stop: no pid is signalled. */
export async function stopSandbox({ env }: SandboxOptions): Promise<boolean> {
  const daemon = await liveDaemon(env);
  if (daemon) await command(daemon.record, 'stop');
  return daemon !== undefined;
}

/** Starts the user's sandbox, or finds the one that is running or starting. */
export async function startSandbox({ env, onProgress, daemonArguments }: StartOptions): Promise<StartedSandbox> {
  const port = chosenPort(env);
  makeFolder(sandboxFolder(env));
  writeFileSync(projectFile(sandboxFolder(env)), process.cwd());
  const said = new Set<string>();
  const say = (message: string) => {
    if (!said.has(message)) onProgress?.(message);
    said.add(message);
  };
  let own: SpawnedDaemon | undefined;
  try {
    for (;;) {
      const daemon = await liveDaemon(env);
      if (daemon?.state.phase === 'running') {
        const { endpoint } = daemon.state;
        requirePort(endpoint, port);
        return { endpoint, pid: daemon.record.pid, reused: daemon.record.pid !== own?.pid };
      }
      say('Starting the sandbox');
      if (daemon) {
        daemon.state.progress.forEach(say);
        await systemClock.sleep(POLL_INTERVAL);
      } else if (own && (await own.claimed)) {
        throw await own.ended;
      } else {
        // Also when another command's daemon has failed: one of our own will say why.
        own?.release();
        own = spawnDaemon(daemonArguments ?? [fileURLToPath(new URL('./sandbox-daemon.js', import.meta.url))], env);
        await own.claimed;
      }
    }
  } finally {
    own?.release();
  }
}

function requirePort(endpoint: string, port: number) {
  if (port === 0 || endpoint.endsWith(`:${port}`)) return;
  throw new CrowflyError({
    code: 'sandbox-port',
    summary: `the sandbox is already running at ${endpoint}, not on port ${port}`,
    at: 'CROWFLY_SANDBOX_PORT',
    next: 'Unset the variable to use it, or run "crowfly sandbox stop", which discards its contents.',
  });
}
