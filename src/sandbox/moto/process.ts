import { spawn } from 'node:child_process';
import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';
import * as v from 'valibot';
import { MINUTE } from '../../core/clock.ts';
import { sandboxEnvironment, withoutAws } from '../environment.ts';
import { LAUNCHER } from './launcher.ts';
import { lastLines, type ProgramOptions } from './programs.ts';

const Greeting = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ port: v.number(), pid: v.number(), version: v.string(), models: v.string(), python: v.string() }),
);

/** A running moto. `models` is the folder of botocore's API models. */
export interface Moto extends v.InferOutput<typeof Greeting> {
  /** Resolves, with the reason, when moto has ended. */
  readonly ended: Promise<string>;
  stop(): Promise<void>;
}

export interface LaunchOptions extends ProgramOptions {
  /** Receives what moto writes to stderr. */
  readonly log?: (text: string) => void;
}

const START_TIMEOUT = 3 * MINUTE;
const KEPT_OUTPUT = 4000;

/** Starts moto with the given interpreter. Rejects with Python's last words if that has no working moto. */
export async function launchMoto(python: string, { env, signal, log }: LaunchOptions): Promise<Moto> {
  const child = spawn(python, ['-c', LAUNCHER], {
    env: motoEnvironment(env),
    cwd: tmpdir(),
    signal,
    windowsHide: true,
  });
  let output = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    output = (output + text).slice(-KEPT_OUTPUT);
    log?.(text);
  });
  const ended = new Promise<string>((resolve) => {
    // An abort is an error too, but then there is still a process to wait for.
    child.on('error', (error) => child.pid === undefined && resolve(error.message));
    child.on('close', (code, killedBy) => resolve(killedBy ?? (lastLines(output, 1) || `exit code ${code}`)));
  });
  const timer = setTimeout(() => child.kill('SIGKILL'), START_TIMEOUT);
  const greeting = await new Promise<v.InferOutput<typeof Greeting>>((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => {
      const parsed = v.safeParse(Greeting, line);
      if (parsed.success) resolve(parsed.output);
    });
    void ended.then((reason) => reject(new Error(reason)));
  }).finally(() => clearTimeout(timer));

  async function stop() {
    child.stdin.destroy();
    await ended;
  }
  return { ...greeting, ended, stop };
}

function motoEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // The user's own moto settings would make one sandbox differ from the next.
  const inherited = Object.entries(withoutAws(env)).filter(([name]) => !/^(MOTO_|S3_|TEST_SERVER_MODE)/i.test(name));
  return {
    ...Object.fromEntries(inherited),
    // The launcher replaces this endpoint with its own as soon as it has a port.
    ...sandboxEnvironment('http://127.0.0.1:0', {}).set,
    MOTO_IAM_LOAD_MANAGED_POLICIES: 'true',
    MOTO_DISABLE_GLOBAL_CORS: 'true',
    S3_IGNORE_SUBDOMAIN_BUCKETNAME: 'true',
  };
}
