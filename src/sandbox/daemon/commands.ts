import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { systemClock } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import { command } from './control.ts';
import { chosenPort } from './port.ts';
import { currentRecord, makeFolder, projectFile, sandboxFolder, type DaemonRecord } from './records.ts';
import { spawnDaemon, type SpawnedDaemon } from './spawn.ts';

export interface SandboxOptions {
  readonly env: NodeJS.ProcessEnv;
}

export interface StartOptions extends SandboxOptions {
  readonly onProgress?: (message: string) => void;
  /** Makes it realistic in this share of AWS's time, or plain at 0. Without it, a running sandbox stays as it is. */
  readonly timeScale?: number;
  /** Node's arguments for running the daemon. The default is the bundled daemon beside this code. */
  readonly daemonArguments?: readonly string[];
}

interface Realism {
  readonly realistic: boolean;
  /** Only when realistic. */
  readonly timeScale?: number;
}

export interface StartedSandbox extends Realism {
  readonly endpoint: string;
  readonly pid: number;
  readonly reused: boolean;
}

export interface SandboxStatus extends Realism {
  readonly endpoint: string;
  readonly pid: number;
  /** In ISO 8601. */
  readonly startedAt: string;
}

const POLL_INTERVAL = 25;

const realismAt = (timeScale = 0): Realism => (timeScale > 0 ? { realistic: true, timeScale } : { realistic: false });

async function liveDaemon(env: NodeJS.ProcessEnv) {
  const { record } = currentRecord(sandboxFolder(env));
  const state = record && (await command(record, 'status'));
  return record && state && state.phase !== 'ended' ? { record, state } : undefined;
}

/** The user's sandbox, if one is running. */
export async function sandboxStatus({ env }: SandboxOptions): Promise<SandboxStatus | undefined> {
  const daemon = await liveDaemon(env);
  if (daemon?.state.phase !== 'running') return undefined;
  const { endpoint, startedAt, timeScale } = daemon.state;
  return { endpoint, pid: daemon.record.pid, startedAt, ...realismAt(timeScale) };
}

/** Stops the sandbox, discarding its contents, and says whether there was one. It is asked to stop: no pid is signalled. */
export async function stopSandbox({ env }: SandboxOptions): Promise<boolean> {
  const daemon = await liveDaemon(env);
  if (daemon) await command(daemon.record, 'stop');
  return daemon !== undefined;
}

/** Starts the user's sandbox, or finds the one that is running or starting. */
export async function startSandbox(options: StartOptions): Promise<StartedSandbox> {
  const { env, onProgress, daemonArguments, timeScale } = options;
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
        if (timeScale !== undefined) await setTimeScale(daemon.record, timeScale);
        const { pid } = daemon.record;
        return { endpoint, pid, reused: pid !== own?.pid, ...realismAt(timeScale ?? daemon.state.timeScale) };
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

async function setTimeScale(record: DaemonRecord, scale: number): Promise<void> {
  if (await command(record, `time-scale/${scale}`)) return;
  throw new CrowflyError({
    code: 'sandbox-unresponsive',
    summary: 'the sandbox did not take the time scale',
    next: 'Run "crowfly sandbox stop", which discards its contents. Then run this again.',
  });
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
